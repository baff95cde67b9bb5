// Package usercheck runs the checks that a user writes down, and reads their output.
package usercheck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// The formats.
const (
	JUnit = "junit"
	SARIF = "sarif"
	Lines = "lines"
	Exit  = "exit"
)

// Validate checks a reader, and says whether it reports tests.
func Validate(r contracts.Reader) (tests bool, err error) {
	pattern, err := regexp.Compile(r.Pattern)
	switch {
	case !slices.Contains([]string{JUnit, SARIF, Lines, Exit}, r.Format):
		return false, fmt.Errorf("format: %q is not one of junit, sarif, lines, exit", r.Format)
	case err != nil:
		return false, fmt.Errorf("pattern: %w", err)
	case r.Report != "" && (!filepath.IsLocal(r.Report) || !doublestar.ValidatePattern(r.Report)):
		return false, fmt.Errorf("report: %q is not a glob within the check's folder", r.Report)
	case (r.Format == Lines) != (r.Pattern != ""):
		return false, errors.New("pattern: the format lines needs one, and no other format takes one")
	case r.Format != Lines:
		return r.Format != SARIF, nil
	}
	tests = pattern.SubexpIndex("test") > 0
	if tests != (pattern.SubexpIndex("status") > 0) || (!tests && pattern.SubexpIndex("message") < 0) {
		return false, errors.New("pattern: it needs a group (?P<message>...), or the groups (?P<test>...) and (?P<status>...)")
	}
	return tests, nil
}

// reading is a check's report so far.
type reading struct {
	sense.Report
	check contracts.Check
	root  string
}

// Measure runs a check that has a Reader. It cannot be narrowed.
func Measure(ctx context.Context, site domain.Site, check contracts.Check) (contracts.Report, error) {
	r := &reading{check: check, root: site.Root}
	if info, err := site.Files.Stat(check.Dir); err != nil || !info.IsDir() {
		r.Unreadable(check.FailureClass, "the folder "+check.Dir+" is not there", "")
		return r.Done(nil)
	}
	// A report that came with the tree is not this run's.
	for _, name := range r.reports(site) {
		if err := site.Files.Remove(name); err != nil {
			return r.Done(err)
		}
	}
	said := clip.NewBuffer(sense.MaxText)
	command := domain.Command{Argv: check.Command, Dir: check.Dir, Sidecars: check.Tests, Stdout: said}
	input, parse := r.parser()
	if check.Reader.Report == "" {
		command.Stdout = io.MultiWriter(said, input)
	}
	if check.Reader.Format == Lines {
		command.Argv = append([]string{"sh", "-c", `exec "$@" 2>&1`, "sh"}, command.Argv...)
	}
	out, err := site.Run(ctx, command)
	out.Stdout = said.String()
	if missing := notFound.FindString(out.Stdout + out.Stderr); err == nil && out.ExitCode != 0 && missing != "" && !strings.Contains(missing, "/") {
		return r.Done(r.Missing(check, missing+". Install it, or add its folder to path under [grant] in config.toml"))
	}
	if err != nil {
		return r.Done(err)
	}
	if check.Reader.Report != "" {
		parse = func() error { return r.readReports(site) }
	}
	r.conclude(parse(), out)
	return r.Done(nil)
}

var notFound = regexp.MustCompile(`(?m)^(sh: \d+: \S+: not found|make: \S+: No such file or directory)$`)

func (r *reading) conclude(unreadable error, out domain.Output) {
	r.Units = []contracts.Unit{{ID: r.check.ID}}
	switch {
	case r.check.Reader.Format == Exit:
		status := map[bool]contracts.Status{true: contracts.Passed, false: contracts.Failed}[out.ExitCode == 0]
		r.test(r.check.ID, status, out.Stdout+out.Stderr)
	case unreadable != nil:
		r.Unreadable(r.check.FailureClass, "its report cannot be read", unreadable.Error()+"\n"+out.Stdout+out.Stderr)
	case r.check.Tests && len(r.Tests) == 0:
		r.Unreadable(r.check.FailureClass, "it reported no test", out.Stdout+out.Stderr)
	default:
		r.Explain(out, r.check.FailureClass)
	}
}

// parser returns where to write one document, and what to call once it is written.
func (r *reading) parser() (io.Writer, func() error) {
	switch r.check.Reader.Format {
	case Exit:
		return io.Discard, func() error { return nil }
	case Lines:
		lines := &sense.Lines{Take: r.matcher()}
		return lines, func() error { lines.Flush(); return nil }
	}
	document := new(sense.Document)
	return document, func() error {
		data, err := document.Bytes()
		if err != nil {
			return err
		}
		if r.check.Reader.Format == JUnit {
			return r.readJUnit(data)
		}
		return r.readSARIF(data)
	}
}

func (r *reading) reports(site domain.Site) (names []string) {
	if r.check.Reader.Report != "" {
		// The glob was validated, and a folder that cannot be read has no report.
		names, _ = doublestar.Glob(site.Files.FS(), path.Join(r.check.Dir, r.check.Reader.Report), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	}
	return names
}

func (r *reading) readReports(site domain.Site) error {
	names := r.reports(site)
	if len(names) == 0 {
		return fmt.Errorf("the command wrote no %s", r.check.Reader.Report)
	}
	for _, name := range names {
		// Opening a pipe would wait for ever.
		if info, err := site.Files.Stat(name); err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a file", name)
		}
		file, err := site.Files.Open(name)
		if err != nil {
			return err
		}
		input, parse := r.parser()
		_, err = io.Copy(input, file)
		if err := errors.Join(err, file.Close(), parse()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (r *reading) test(id string, status contracts.Status, output string) {
	r.Record(contracts.Test{ID: id, Status: status, Unit: r.check.ID, Output: output})
}

func (r *reading) finding(name string, line int, message string) {
	if rest, inside := strings.CutPrefix(name, r.root+"/"); inside {
		name = rest
	} else if name != "" && !path.IsAbs(name) {
		name = path.Join(r.check.Dir, name)
	}
	r.Find(contracts.Diagnostic{Class: r.check.Reader.Class, Path: name, Line: line, Message: strings.ReplaceAll(message, r.root+"/", "")})
}
