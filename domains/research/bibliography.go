package research

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

var (
	bibData   = regexp.MustCompile(`\\bibdata\{([^}]*)\}`)
	biberData = regexp.MustCompile(`<bcf:datasource[^>]*>([^<]*)`)
)

// bibliographyProgram returns the program that makes the document's bibliography, or "" if none is to run.
// None is for a manuscript that comes with its finished bibliography and without the database, as preprints do.
func (c *compilation) bibliographyProgram() string {
	var program string
	var databases []string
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
	hasDatabase := slices.ContainsFunc(databases, func(name string) bool {
		file := strings.TrimSuffix(strings.TrimSpace(name), ".bib") + ".bib"
		return c.isInTree(path.Join(c.check.Dir, file))
	})
	if c.isInTree(c.output(".bbl")) && !hasDatabase {
		return ""
	}
	return program
}

// commandNotFound is the exit code for a program that is not there.
const commandNotFound = 127

// makeBibliography runs BibTeX or Biber, and reports its errors.
func (c *compilation) makeBibliography(ctx context.Context, program string) error {
	document := "./" + stem(path.Base(c.main))
	out, err := c.site.Run(ctx, domain.Command{Argv: []string{program, document}, Dir: c.check.Dir})
	if err != nil {
		return err
	}
	if out.ExitCode == commandNotFound {
		return fmt.Errorf("%s needs %s, which is not installed", c.main, program)
	}
	c.readBibTeX(out.Stdout)
	return nil
}

var (
	bibFault   = regexp.MustCompile(`(?m)^(.*?)\n?---line (\d+) of file (.+\.bib)$`)
	bibMissing = regexp.MustCompile(`(?m)^I couldn't open (?:database|style) file .+$|^ERROR - .+$`)
)

func (c *compilation) readBibTeX(said string) {
	for _, found := range bibFault.FindAllStringSubmatch(said, -1) {
		database := path.Join(c.check.Dir, found[3])
		c.Find(contracts.Diagnostic{Class: syntax, Unit: c.main, Path: database, Line: number(found[2]), Message: "BibTeX: " + found[1]})
	}
	for _, found := range bibMissing.FindAllString(said, -1) {
		c.Find(contracts.Diagnostic{Class: build, Unit: c.main, Path: c.main, Message: "BibTeX: " + found})
	}
}
