package research

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// isMain reports whether a file has one of the usual names of a manuscript.
func isMain(name string) bool {
	return slices.Contains([]string{"paper.tex", "thesis.tex"}, strings.ToLower(path.Base(name)))
}

// How sure the domain is that a workspace is its own. The coding domain claims 0.8,
// so it wins where a manuscript lies in a folder beside the code, and loses where the manuscript is at the top.
const (
	manuscriptAtTop    = 0.90
	manuscriptInFolder = 0.70
	otherDocument      = 0.60
)

// detect claims a workspace as surely as its most telling file allows, and names all the files that tell as much.
func detect(files domain.Files) (d domain.Detection) {
	found := documents(files)
	for _, name := range files.Paths {
		confidence := confidenceFrom(name, found)
		if confidence > d.Confidence {
			d = domain.Detection{Activated: true, Confidence: confidence}
		}
		if confidence > 0 && confidence == d.Confidence {
			d.Evidence = append(d.Evidence, name)
		}
	}
	return d
}

// confidenceFrom returns how strongly one file suggests a manuscript, given the workspace's documents.
func confidenceFrom(name string, documents []string) float64 {
	isBibliography := strings.EqualFold(path.Base(name), "bibliography.bib")
	if !isBibliography && !slices.Contains(documents, name) {
		return 0
	}
	isOfManuscript := isMain(name) || (isBibliography && len(documents) > 0)
	switch {
	case !isOfManuscript:
		return otherDocument
	case path.Dir(name) == ".":
		return manuscriptAtTop
	default:
		return manuscriptInFolder
	}
}

var documentClass = regexp.MustCompile(`\\documentclass\s*(?:\[[^\]]*\])?\s*\{\s*([^}\s]*)`)

// documents returns the files to build. Those are the whole documents, or only paper.tex and thesis.tex if
// they are among them. If no document is whole, a file with one of those names is taken for a broken one.
func documents(files domain.Files) []string {
	whole := lists.Only(files.Paths, func(name string) bool {
		return strings.EqualFold(path.Ext(name), ".tex") && isWholeDocument(files.Text(name))
	})
	among := whole
	if len(whole) == 0 {
		among = files.Paths
	}
	if mains := lists.Only(among, isMain); len(mains) > 0 {
		return mains
	}
	return whole
}

// isWholeDocument reports whether some text has a document class and a body, and is not meant as a part of another document.
func isWholeDocument(text string) bool {
	text = markup(text)
	class := documentClass.FindStringSubmatch(text)
	if class == nil {
		return false
	}
	isPart := class[1] == "subfiles" || class[1] == "standalone"
	return !isPart && strings.Contains(text, `\begin{document}`)
}

const sensor = "latex"

// checks returns one check for each document. The document's file is the last word of the command.
func checks(files domain.Files, _ string) ([]contracts.Check, error) {
	pdflatex := []string{"pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-file-line-error", "-recorder"}
	var all []contracts.Check
	for _, name := range documents(files) {
		all = append(all, contracts.Check{
			ID:           path.Join(path.Dir(name), "latex-"+stem(path.Base(name))),
			Dir:          path.Dir(name),
			Toolchain:    toolchain,
			Sensor:       sensor,
			Command:      lists.Plus(pdflatex, "./"+path.Base(name)),
			Required:     true,
			Quick:        true,
			FailureClass: build,
		})
	}
	if len(all) == 0 {
		return nil, errors.New(`the research domain has nothing to check: the workspace holds no paper.tex, no thesis.tex, ` +
			`and no other .tex file with a \documentclass and a \begin{document}. --domain chooses another`)
	}
	return all, nil
}

// stem returns a path without its extension.
func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
