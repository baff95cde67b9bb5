package research

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// compilation is the building of one document.
type compilation struct {
	sense.Report
	site  domain.Site
	check contracts.Check
	// main is the document's path.
	main string
	// out and log are those of TeX's latest pass.
	out domain.Output
	log texLog
}

// measure builds one document, and reports TeX's errors and the keys that do not resolve.
func measure(ctx context.Context, site domain.Site, check contracts.Check, _ contracts.Scope) (contracts.Report, error) {
	file := check.Command[len(check.Command)-1]
	c := &compilation{site: site, check: check, main: path.Join(check.Dir, file)}
	if !c.isInTree(c.main) {
		c.Unreadable(build, c.main+" is gone", "")
		return c.Done(nil)
	}
	c.removeOldOutputs()
	if err := c.compile(ctx); err != nil {
		return c.Done(err)
	}
	if c.log.notInstalled != "" {
		const remedy = "tlmgr search --global --file, or apt-file search, names the package that has it"
		return c.Done(domain.Unresolved(c.log.notInstalled + " is not installed with TeX; " + remedy))
	}
	c.conclude()
	return c.Done(nil)
}

// isInTree reports whether the tree had a file when it was checked out.
func (c *compilation) isInTree(name string) bool {
	_, found := slices.BinarySearch(c.site.Paths, name)
	return found
}

// removeOldOutputs removes what an earlier run left, which could resolve keys that this text does not.
func (c *compilation) removeOldOutputs() {
	outputs := lists.Only(c.site.Paths, func(name string) bool { return path.Ext(name) == ".aux" })
	outputs = append(outputs, c.output(".aux"), c.output(".log"), c.output(".bcf"))
	for _, name := range outputs {
		_ = c.site.Files.Remove(name) // Most are not there.
	}
}

// compile runs TeX until the keys have settled. Only the last pass needs to write a PDF.
func (c *compilation) compile(ctx context.Context) error {
	err := c.runTeX(ctx, "-draftmode")
	if err != nil || c.log.fatal {
		return err
	}
	if program := c.bibliographyProgram(); program != "" {
		if err := c.makeBibliography(ctx, program); err != nil {
			return err
		}
		err = c.runTeX(ctx, "-draftmode")
		if err != nil || c.log.fatal {
			return err
		}
	}
	return c.runTeX(ctx)
}

// runTeX makes one pass, with more flags than the check's command has, and reads its log.
func (c *compilation) runTeX(ctx context.Context, flags ...string) (err error) {
	argv := slices.Concat(c.check.Command[:1], flags, c.check.Command[1:])
	c.out, err = c.site.Run(ctx, domain.Command{Argv: argv, Dir: c.check.Dir})
	// The log has everything, even if the document turns the terminal's output off.
	c.log = texLog{dir: c.check.Dir}
	c.eachLine(c.output(".log"), c.log.take)
	return err
}

// conclude fills in the report from the last pass's log and the document's text.
func (c *compilation) conclude() {
	text := scan(c.read, c.main, c.loadedText())
	c.reportErrors(text)

	inputs := lists.Only(c.recorded("INPUT"), c.isInTree)
	unit := contracts.Unit{ID: c.main, Files: lists.SortedSet(text.files, inputs)}
	if c.log.fatal {
		// TeX stopped before it had given all its warnings, so the text alone must say which keys resolve.
		unit.BlockedAt = 1
		c.Find(contracts.Diagnostic{Class: build, Unit: c.main, Path: c.main, Message: "pdflatex made no PDF"})
		c.reportKeys(text, text.undefined())
		c.Marks = text.marks(text.defined)
	} else {
		c.reportKeys(text, c.log.badKeys)
		c.Marks = text.marks(c.resolved())
	}
	c.Units = []contracts.Unit{unit}
	c.Explain(c.out, build)
}

// loadedText returns the tree's files of text that TeX read. A finished bibliography is one, unless it is made afresh.
func (c *compilation) loadedText() []string {
	loaded := c.recorded("INPUT", ".tex")
	if c.bibliographyProgram() == "" {
		loaded = append(loaded, c.output(".bbl"))
	}
	return lists.Only(loaded, c.isInTree)
}

func (c *compilation) reportErrors(text source) {
	for _, d := range c.log.errors {
		// A syntax error that TeX gives no place for is most often a brace that was never closed.
		if d.Path == "" && d.Class == syntax {
			d.Path = text.openBrace.path
			d.Line = text.openBrace.line
		}
		d.Unit = c.main
		d.Path = cmp.Or(d.Path, c.main)
		c.Find(d)
	}
}

// reportKeys adds a finding for each key, where the text first uses it.
func (c *compilation) reportKeys(text source, keys []badKey) {
	for _, k := range keys {
		at := text.firstUse(k.class, k.name)
		c.Find(contracts.Diagnostic{
			Class:   k.class,
			Unit:    c.main,
			Path:    cmp.Or(at.path, c.main),
			Line:    at.line,
			Symbol:  k.name,
			Message: k.message(),
		})
	}
}
