// Package research is the domain of LaTeX manuscripts, measured by pdflatex and BibTeX.
package research

import (
	_ "embed"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// The classes of residual.
const (
	syntax          = "syntax"
	build           = "build"
	missingCitation = "symbol_mismatch"
	brokenReference = "interface_mismatch"
)

var (
	//go:embed prompts/role.md
	role string
	//go:embed prompts/rules.md
	rules string
)

// New returns the domain.
func New() domain.Domain {
	planning := domain.StockPlanning()
	planning.Instructions += " A section that has a file of its own makes a good step. Give the bibliography to one step only."
	return domain.Domain{
		ID: "research", Version: 1, Detect: detect,
		Energy: contracts.EnergyModel{
			Rho: 0.10, Tolerance: 0, Budget: 5,
			Stability: contracts.Claim{NotClaimed: "the checks show that a manuscript builds and resolves, and nothing of what it says"},
			Weights: []contracts.Weight{
				{Component: "syn", Class: syntax, Weight: 2},
				{Component: "syn", Class: build, Weight: 4, HardThreshold: new(0.0)},
				{Component: "str", Class: missingCitation, Weight: 1.5},
				{Component: "str", Class: brokenReference, Weight: 1},
				// For the checks that a workspace declares.
				{Component: "str", Class: "lint", Weight: 0.5},
				{Component: "log", Class: "test_failure", Weight: 2},
				{Component: "boot", Class: "tool_failure", Weight: 1},
			},
		},
		Suite:      domain.Suite{Checks: checks, Measure: measure, Cadence: domain.MaxCadence},
		Toolchains: []domain.Toolchain{{ID: toolchain, Locate: locate}},
		HardGate:   domain.HardGate{Sensors: []string{sensor}},
		Barrier:    domain.Barrier{NotClaimed: "TeX runs in the sandbox with shell escape off, and no edit of a manuscript is unsafe in itself"},
		Packet:     packet, Audit: audit, Search: domain.Search{Strategies: strategies}, Planning: &planning,
		Prompts: map[string]string{"bootstrap/role.md": role, "bootstrap/rules.md": rules},
	}
}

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

var directions = map[string]string{
	syntax:                    "Repair the markup here: look for a brace or an environment that is not closed, a misspelt command, or a special character that needs a backslash.",
	build:                     "Make the document build. See that every file which it loads is there.",
	missingCitation:           "Search the bibliography for this work, and correct the key if it is misspelt. Add an entry only for a work whose details you know. Do not remove the citation.",
	brokenReference:           "Find the label that was meant and correct the key, or put the label on what the text refers to. Rename one of a label that is there twice. Do not remove the reference.",
	"lint":                    "Remove the cause of the finding.",
	"test_failure":            "Change the manuscript until this check passes.",
	contracts.AcceptanceClass: "This measures the goal itself. Change the manuscript until it passes.",
}

// packet starts with the syntax errors, since a build that fails is mostly their doing.
func packet(targets []contracts.Residual) *domain.Correction {
	c := new(domain.Correction)
	first := lists.Without(targets, func(r contracts.Residual) bool { return r.Class != syntax })
	if len(first) > 0 {
		targets = slices.Concat(first, lists.Without(targets, func(r contracts.Residual) bool { return r.Class == syntax || r.Class == build }))
	}
	for _, r := range targets {
		direction := directions[r.Class]
		if direction != "" && r.Line > 0 {
			direction = fmt.Sprintf("See %s:%d. %s", r.Path, r.Line, direction)
		}
		c.Start = append(c.Start, r.ID)
		c.Directions = append(c.Directions, contracts.Direction{Subject: r.Subject, Instruction: direction})
	}
	return c
}

func strategies(domain.Stuck) []contracts.Strategy {
	return []contracts.Strategy{
		{Name: "first-error", Instruction: "Later errors often follow from the first. Mend only the earliest, run the check, and repeat."},
		{Name: "inventory", Instruction: "Before you edit, list every label and every bibliography key, and match each use against that list."},
	}
}
