package research

import (
	_ "embed"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

func isMain(name string) bool {
	return slices.Contains([]string{"paper.tex", "thesis.tex"}, strings.ToLower(path.Base(name)))
}

// detect yields to code when the manuscript is in a folder beside it.
func detect(files domain.Files) (d domain.Detection) {
	claim := func(confidence float64, name string) {
		if confidence > d.Confidence {
			d = domain.Detection{Activated: true, Confidence: confidence}
		}
		if confidence == d.Confidence {
			d.Evidence = append(d.Evidence, name)
		}
	}
	found := documents(files)
	for _, name := range files.Paths {
		switch isDatabase := strings.EqualFold(path.Base(name), "bibliography.bib"); {
		case !isDatabase && !slices.Contains(found, name):
		case !isMain(name) && (!isDatabase || len(found) == 0):
			claim(0.60, name)
		case path.Dir(name) == ".":
			claim(0.90, name)
		default:
			claim(0.70, name)
		}
	}
	return d
}

var documentClass = regexp.MustCompile(`\\documentclass\s*(?:\[[^\]]*\])?\s*\{\s*([^}\s]*)`)

// documents returns the files that have a document class and are not parts of another. Among those, or
// for lack of any, paper.tex and thesis.tex go first.
func documents(files domain.Files) []string {
	whole := lists.Without(files.Paths, func(name string) bool {
		if !strings.EqualFold(path.Ext(name), ".tex") {
			return true
		}
		text := live(files.Text(name))
		class := documentClass.FindStringSubmatch(text)
		return class == nil || class[1] == "subfiles" || class[1] == "standalone" || !strings.Contains(text, `\begin{document}`)
	})
	among := whole
	if len(whole) == 0 {
		among = files.Paths
	}
	if mains := lists.Without(among, func(name string) bool { return !isMain(name) }); len(mains) > 0 {
		return mains
	}
	return whole
}

const sensor = "latex"

func checks(files domain.Files, _ string) (checks []contracts.Check, _ error) {
	for _, name := range documents(files) {
		checks = append(checks, contracts.Check{
			ID: path.Join(path.Dir(name), "latex-"+stem(path.Base(name))), Dir: path.Dir(name), Toolchain: toolchain, Sensor: sensor,
			Command:  []string{"pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-file-line-error", "-recorder", "./" + path.Base(name)},
			Required: true, Quick: true, FailureClass: build,
		})
	}
	if len(checks) == 0 {
		return nil, errors.New(`the research domain has nothing to check: the workspace holds no paper.tex, no thesis.tex, and no other .tex file with a \documentclass and a \begin{document}. --domain chooses another`)
	}
	return checks, nil
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
