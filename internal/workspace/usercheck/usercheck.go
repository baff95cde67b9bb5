// Package usercheck runs the checks that a user writes down, and reads their output.
//
// Such a check is a command with a contracts.Reader, which names one of four formats:
//
//	junit  tests, from JUnit XML
//	sarif  diagnostics, from a SARIF log
//	lines  tests or diagnostics, from each line that matches a pattern
//	exit   one test, which passes if the command exits with 0
//
// The output is what the command prints, or else the files that the reader's Report matches.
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
	hasStatus := pattern.SubexpIndex("status") > 0
	hasMessage := pattern.SubexpIndex("message") > 0
	if tests != hasStatus || (!tests && !hasMessage) {
		return false, errors.New("pattern: it needs a group (?P<message>...), or the groups (?P<test>...) and (?P<status>...)")
	}
	return tests, nil
}

// measurement is a check's report so far.
type measurement struct {
	sense.Report
	check contracts.Check
	root  string
}

// Measure runs a check that has a Reader. It cannot be narrowed.
func Measure(ctx context.Context, site domain.Site, check contracts.Check) (contracts.Report, error) {
	m := &measurement{check: check, root: site.Root}
	if info, err := site.Files.Stat(check.Dir); err != nil || !info.IsDir() {
		m.Unreadable(check.FailureClass, "the folder "+check.Dir+" is not there", "")
		return m.Done(nil)
	}
	// A report that came with the tree is not this run's.
	for _, name := range m.reportFiles(site) {
		if err := site.Files.Remove(name); err != nil {
			return m.Done(err)
		}
	}
	stdout := clip.NewBuffer(sense.MaxText)
	command := domain.Command{Argv: check.Command, Dir: check.Dir, Sidecars: check.Tests, Stdout: stdout}
	input, parse := m.parser()
	if check.Reader.Report == "" {
		command.Stdout = io.MultiWriter(stdout, input)
	}
	if check.Reader.Format == Lines {
		// A line may be printed on either output.
		command.Argv = append([]string{"sh", "-c", `exec "$@" 2>&1`, "sh"}, command.Argv...)
	}
	out, err := site.Run(ctx, command)
	out.Stdout = stdout.String()
	if err != nil {
		return m.Done(err)
	}
	if complaint := missingProgram(out); complaint != "" {
		return m.Done(m.Missing(check, complaint+". Install it, or add its folder to path under [grant] in config.toml"))
	}
	if check.Reader.Report != "" {
		parse = func() error { return m.readReports(site) }
	}
	m.conclude(parse(), out)
	return m.Done(nil)
}

// programNotFound has the words of dash, of bash, which is sh on macOS and Fedora, and of make.
var programNotFound = regexp.MustCompile(`(?m)^(sh: \d+: \S+: not found|sh: (line \d+: )?\S+: command not found|` +
	`make: \S+: No such file or directory)$`)

// missingProgram returns the line in which a failed command says that a program is not installed, or "".
func missingProgram(out domain.Output) string {
	complaint := programNotFound.FindString(out.Stdout + out.Stderr)
	// A program that is named by a path may be the tree's own, and then its absence is the tree's fault.
	if out.ExitCode == 0 || strings.Contains(complaint, "/") {
		return ""
	}
	return complaint
}

// conclude completes the report, once the command has ended and its output has been parsed.
func (m *measurement) conclude(unreadable error, out domain.Output) {
	m.Units = []contracts.Unit{{ID: m.check.ID}}
	switch {
	case m.check.Reader.Format == Exit:
		status := contracts.Passed
		if out.ExitCode != 0 {
			status = contracts.Failed
		}
		m.test(m.check.ID, status, out.Stdout+out.Stderr)
	case unreadable != nil:
		m.Unreadable(m.check.FailureClass, "its report cannot be read", unreadable.Error()+"\n"+out.Stdout+out.Stderr)
	case m.check.Tests && len(m.Tests) == 0:
		m.Unreadable(m.check.FailureClass, "it reported no test", out.Stdout+out.Stderr)
	default:
		m.Explain(out, m.check.FailureClass)
	}
}

// parser returns where to write one document, and what to call once it is written.
func (m *measurement) parser() (io.Writer, func() error) {
	switch m.check.Reader.Format {
	case Exit:
		return io.Discard, func() error { return nil }
	case Lines:
		lines := &sense.Lines{Take: m.matcher()}
		return lines, func() error {
			lines.Flush()
			return nil
		}
	}
	document := new(sense.Document)
	return document, func() error {
		data, err := document.Bytes()
		if err != nil {
			return err
		}
		if m.check.Reader.Format == JUnit {
			return m.readJUnit(data)
		}
		return m.readSARIF(data)
	}
}

// reportFiles returns the files that match the reader's Report, if it has one.
func (m *measurement) reportFiles(site domain.Site) []string {
	if m.check.Reader.Report == "" {
		return nil
	}
	glob := path.Join(m.check.Dir, m.check.Reader.Report)
	// The glob was validated, and a folder that cannot be read has no report.
	names, _ := doublestar.Glob(site.Files.FS(), glob, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	return names
}

func (m *measurement) readReports(site domain.Site) error {
	names := m.reportFiles(site)
	if len(names) == 0 {
		return fmt.Errorf("the command wrote no %s", m.check.Reader.Report)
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
		input, parse := m.parser()
		_, errCopy := io.Copy(input, file)
		errClose := file.Close()
		errParse := parse()
		if err := errors.Join(errCopy, errClose, errParse); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (m *measurement) test(id string, status contracts.Status, output string) {
	m.Record(contracts.Test{ID: id, Status: status, Unit: m.check.ID, Output: output})
}

// finding records a diagnostic, with its path made relative to the top of the tree.
func (m *measurement) finding(name string, line int, message string) {
	if rest, inside := strings.CutPrefix(name, m.root+"/"); inside {
		name = rest
	} else if name != "" && !path.IsAbs(name) {
		name = path.Join(m.check.Dir, name)
	}
	m.Find(contracts.Diagnostic{Class: m.check.Reader.Class, Path: name, Line: line, Message: strings.ReplaceAll(message, m.root+"/", "")})
}
