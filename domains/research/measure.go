package research

import (
	"cmp"
	"context"
	"fmt"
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
	out  domain.Output
	log  texLog
}

func measure(ctx context.Context, site domain.Site, check contracts.Check, _ contracts.Scope) (contracts.Report, error) {
	c := &compilation{site: site, check: check, main: path.Join(check.Dir, check.Command[len(check.Command)-1])}
	if !slices.Contains(site.Paths, c.main) {
		c.Unreadable(build, c.main+" is gone", "")
		return c.Done(nil)
	}
	// What an earlier run left would resolve keys that this text does not.
	for _, name := range append(slices.Clone(site.Paths), c.output(".aux"), c.output(".log"), c.output(".bcf")) {
		if path.Ext(name) == ".aux" || name == c.output(".log") || name == c.output(".bcf") {
			_ = site.Files.Remove(name) // most are not there
		}
	}
	if err := c.compile(ctx); err != nil {
		return c.Done(err)
	}
	if c.log.lacks != "" {
		return c.Done(domain.Unresolved(c.log.lacks + " is not installed with TeX; tlmgr search --global --file, or apt-file search, names the package that has it"))
	}
	c.conclude()
	return c.Done(nil)
}

// compile runs TeX until the keys have settled. Only the last pass needs to write a PDF.
func (c *compilation) compile(ctx context.Context) error {
	if err := c.tex(ctx, "-draftmode"); err != nil || c.log.fatal {
		return err
	}
	if program := c.bibliographer(); program != "" {
		out, err := c.site.Run(ctx, domain.Command{Argv: []string{program, "./" + stem(path.Base(c.main))}, Dir: c.check.Dir})
		if err != nil {
			return err
		}
		if out.ExitCode == 127 {
			return fmt.Errorf("%s needs %s, which is not installed", c.main, program)
		}
		c.readBibTeX(out.Stdout)
		if err := c.tex(ctx, "-draftmode"); err != nil || c.log.fatal {
			return err
		}
	}
	return c.tex(ctx)
}

func (c *compilation) tex(ctx context.Context, flags ...string) (err error) {
	c.out, err = c.site.Run(ctx, domain.Command{Argv: slices.Insert(slices.Clone(c.check.Command), 1, flags...), Dir: c.check.Dir})
	// The log has all, even if the document turns the terminal's output off.
	c.log = texLog{dir: c.check.Dir}
	c.lines(c.output(".log"), c.log.take)
	return err
}

func (c *compilation) conclude() {
	own := func(names []string) []string {
		return slices.DeleteFunc(names, func(name string) bool { _, found := slices.BinarySearch(c.site.Paths, name); return !found })
	}
	loaded := own(c.recorded("INPUT", ".tex"))
	if c.bibliographer() == "" {
		loaded = append(loaded, own([]string{c.output(".bbl")})...)
	}
	text := scan(c.read, c.main, loaded)
	unit := contracts.Unit{ID: c.main, Files: lists.SortedSet(text.files, own(c.recorded("INPUT")))}
	for _, d := range c.log.errors {
		if d.Path == "" && d.Class == syntax {
			d.Path = text.open.path
			d.Line = text.open.line
		}
		d.Unit = c.main
		d.Path = cmp.Or(d.Path, c.main)
		c.Find(d)
	}
	defined := text.defined
	undefined := c.log.undefined
	if c.log.fatal {
		unit.BlockedAt = 1
		undefined = text.undefined()
		c.Find(contracts.Diagnostic{Class: build, Unit: c.main, Path: c.main, Message: "pdflatex made no PDF"})
	} else {
		defined = c.resolved()
	}
	for _, k := range undefined {
		at := text.first(k.class, k.name)
		c.Find(contracts.Diagnostic{Class: k.class, Unit: c.main, Path: cmp.Or(at.path, c.main), Line: at.line, Symbol: k.name, Message: fmt.Sprintf(k.format(), k.name)})
	}
	c.Units = []contracts.Unit{unit}
	c.Marks = text.marks(defined)
	c.Explain(c.out, build)
}
