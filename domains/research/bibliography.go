package research

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

var (
	bibData   = regexp.MustCompile(`\\bibdata\{([^}]*)\}`)
	biberData = regexp.MustCompile(`<bcf:datasource[^>]*>([^<]*)`)
)

// bibliographer names none for a manuscript that comes with its finished bibliography and without the database, as preprints do.
func (c *compilation) bibliographer() string {
	program := ""
	databases := []string{}
	for _, aux := range c.recorded("OUTPUT", ".aux") {
		for _, found := range bibData.FindAllStringSubmatch(c.read(aux), -1) {
			program = "bibtex"
			databases = append(databases, strings.Split(found[1], ",")...)
		}
	}
	for _, found := range biberData.FindAllStringSubmatch(c.read(c.output(".bcf")), -1) {
		program = "biber"
		databases = append(databases, found[1])
	}
	if slices.Contains(c.site.Paths, c.output(".bbl")) && !slices.ContainsFunc(databases, func(name string) bool {
		return slices.Contains(c.site.Paths, path.Join(c.check.Dir, strings.TrimSuffix(strings.TrimSpace(name), ".bib")+".bib"))
	}) {
		return ""
	}
	return program
}

var (
	bibFault   = regexp.MustCompile(`(?m)^(.*?)\n?---line (\d+) of file (.+\.bib)$`)
	bibMissing = regexp.MustCompile(`(?m)^I couldn't open (?:database|style) file .+$|^ERROR - .+$`)
)

func (c *compilation) readBibTeX(said string) {
	for _, found := range bibFault.FindAllStringSubmatch(said, -1) {
		c.Find(contracts.Diagnostic{Class: syntax, Unit: c.main, Path: path.Join(c.check.Dir, found[3]), Line: number(found[2]), Message: "BibTeX: " + found[1]})
	}
	for _, found := range bibMissing.FindAllString(said, -1) {
		c.Find(contracts.Diagnostic{Class: build, Unit: c.main, Path: c.main, Message: "BibTeX: " + found})
	}
}
