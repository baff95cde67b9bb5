package python

import (
	"context"
	"encoding/json"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

const (
	filesPerCommand = 1000
	notFound        = 127
)

func never(string) bool { return false }

func (r reading) syntax(file string, line int, message string) {
	r.Place(contracts.Diagnostic{Class: language.Syntax, Unit: file, Path: file, Line: line, Message: message}, 0)
}

// find adds a linter's finding if its file is the project's own. It reports whether the checkout has the file at all,
// since a finding in a file that exists explains why the linter failed, and one in any other file is only noise.
func (r reading) find(class, name string, line, column int, message string) bool {
	file := r.InTree(name)
	if slices.Contains(r.files, file) || path.Ext(file) == ".pyi" {
		r.Place(contracts.Diagnostic{Class: class, Unit: file, Path: file, Line: line, Message: message}, column)
	}
	// A build may have generated it.
	info, _ := r.Site.Files.Lstat(file)
	return info != nil || path.Ext(file) == ".pyi"
}

// compile is the sensor that finds syntax errors, by having Python compile each file.
func (r reading) compile(ctx context.Context) error {
	for batch := range slices.Chunk(r.files, filesPerCommand) {
		ended := false
		lines := sense.Lines{Take: func(line []byte) {
			var e event
			err := json.Unmarshal(line, &e)
			if err == nil && e.Kind == "syntax" {
				r.syntax(r.InTree(e.Path), e.Line, e.Text)
			}
			ended = e.Kind == "end"
		}}
		var paths []string
		for _, name := range batch {
			paths = append(paths, r.Site.Root+"/"+name)
		}
		out, err := r.Run(ctx, &lines, paths...)
		if err != nil {
			return err
		}
		if !ended || out.ExitCode != 0 {
			r.Unreadable(language.ToolFailure, "Python stopped before it had read every file", out.Stderr)
		}
	}
	r.FileUnits(r.files, never)
	return nil
}

// lint runs a linter. One that stands for a pre-commit hook picks its files from those on its input.
func (r reading) lint(ctx context.Context, stdout io.Writer, env ...string) (domain.Output, error) {
	var names []string
	for _, name := range r.Site.Paths {
		_, isOwn := slices.BinarySearch(r.files, name)
		if isOwn || (path.Ext(name) == ".pyi" && language.Within(name, r.Check.Dir)) {
			names = append(names, language.Relative(name, r.Check.Dir))
		}
	}
	input := strings.NewReader(strings.Join(names, "\x00"))
	return r.Site.Run(ctx, domain.Command{Argv: r.Check.Command, Dir: r.Check.Dir, Stdin: input, Stdout: stdout, Env: env})
}

// program returns the name of the check's linter.
func (r reading) program() string {
	if r.Check.Sensor == "format" {
		return "ruff"
	}
	return r.Check.Sensor
}

// checkEnding sees whether a linter ran to its end, which it says with status 0 or 1 and with output that was understood.
// If it did not, checkEnding says why in the report or in the error, and the sensor must stop.
func (r reading) checkEnding(out domain.Output, understood bool) (finished bool, err error) {
	switch {
	case out.ExitCode == notFound:
		const remedy = " is not installed at the project's version, and was not downloaded. Install it in the project's .venv"
		return false, r.Missing(r.Check, r.program()+remedy)
	case out.ExitCode > 1 || !understood:
		r.Unreadable(language.ToolFailure, r.program()+" did not finish", out.Stdout+out.Stderr)
		return false, nil
	default:
		return true, nil
	}
}

// ruff is the sensor for ruff check. It leaves syntax errors to compile, and only marks their files as not checked.
func (r reading) ruff(ctx context.Context) error {
	unparsed := map[string]bool{}
	reported := false
	garbled := false
	lines := sense.Lines{Take: func(line []byte) {
		var f struct {
			Code, Message, Filename string
			Location                struct{ Row, Column int }
		}
		err := json.Unmarshal(line, &f)
		switch {
		case err != nil || f.Filename == "":
			garbled = true
		case slices.Contains([]string{"", "E999", "invalid-syntax"}, f.Code):
			unparsed[r.InTree(f.Filename)] = true
			reported = reported || slices.Contains(r.Site.Paths, r.InTree(f.Filename))
		default:
			exists := r.find(language.Lint, f.Filename, f.Location.Row, f.Location.Column, f.Code+": "+f.Message)
			reported = reported || exists
		}
	}}
	out, err := r.lint(ctx, &lines)
	lines.Flush()
	if err != nil {
		return err
	}
	understood := !garbled && (reported || out.ExitCode == 0)
	finished, err := r.checkEnding(out, understood)
	if !finished {
		return err
	}
	r.FileUnits(r.files, func(name string) bool { return unparsed[name] })
	return nil
}

// format is the sensor for ruff format. It reads the names of the files from the heads of a diff.
func (r reading) format(ctx context.Context) error {
	reported := false
	lines := sense.Lines{Take: func(line []byte) {
		if name, differs := strings.CutPrefix(string(line), "+++ "); differs {
			// A notebook's name is followed by its cell.
			name, _, _ = strings.Cut(name, ":cell ")
			exists := r.find(language.Format, name, 0, 0, "the file is not formatted as ruff would")
			reported = reported || exists
		}
	}}
	out, err := r.lint(ctx, &lines)
	if err != nil {
		return err
	}
	unparsed := func(name string) bool {
		return strings.Contains(out.Stderr, "Failed to parse "+language.Relative(name, r.Check.Dir)+":")
	}
	if slices.ContainsFunc(r.files, unparsed) {
		out.ExitCode = 0
	}
	finished, err := r.checkEnding(out, reported || out.ExitCode == 0)
	if !finished {
		return err
	}
	r.FileUnits(r.files, unparsed)
	return nil
}

// mypyError matches a line of mypy's plain output. Its JSON output is newer than many projects' pins, and omits the errors that stop it.
var mypyError = regexp.MustCompile(`^(.+?\.pyi?):(\d+)(?::(\d+))?(?::\d+:\d+)?: error: (.*)$`)

// fileClockLag is more than the clock that dates files can be behind the true one.
const fileClockLag = 20 * time.Millisecond

// runMypy runs mypy, with a cache if the checkout has a folder for one yet.
//
// That cache takes a file with the same size and the same time, in whole seconds, to be unchanged. So each checkout
// has its own, and is not given up for another tree until the second in which it was filled has passed.
func (r reading) runMypy(ctx context.Context, stdout io.Writer) (domain.Output, error) {
	// Mypy reports nothing in the folders that Python imports from, so the project's own must not be among them.
	const noRoots = "PAWL_PYTHON_NO_ROOTS=1"
	scratch := r.Site.Project(r.Check.Toolchain, r.Check.Dir).Scratch
	if scratch == "" {
		return r.lint(ctx, stdout, noRoots, "MYPY_CACHE_DIR=/dev/null")
	}
	nextSecond := time.Now().Truncate(time.Second).Add(time.Second + fileClockLag)
	out, err := r.lint(ctx, stdout, noRoots, "MYPY_CACHE_DIR="+path.Join(scratch, "mypy", language.Key(r.Check.ID)))
	time.Sleep(time.Until(nextSecond))
	return out, err
}

func (r reading) mypy(ctx context.Context) error {
	var last string
	var reported, unparsed bool
	lines := sense.Lines{Take: func(line []byte) {
		last = sense.Text(string(line))
		found := mypyError.FindStringSubmatch(last)
		if found == nil {
			return
		}
		row, _ := strconv.Atoi(found[2])
		column, _ := strconv.Atoi(found[3]) // A column that is absent reads as 0.
		if strings.HasSuffix(last, "[syntax]") {
			unparsed = true
			return
		}
		exists := r.find(language.Type, found[1], row, column, found[4])
		reported = reported || exists
	}}
	out, err := r.runMypy(ctx, &lines)
	if err != nil {
		return err
	}
	out.Stdout = last
	if unparsed {
		out.ExitCode = 1
	}
	isClean := out.ExitCode == 0 && (strings.HasPrefix(last, "Success: ") || strings.Contains(out.Stderr, "the hook has no files"))
	isCounted := (reported || unparsed) && strings.HasPrefix(last, "Found ")
	finished, err := r.checkEnding(out, isClean || isCounted)
	if !finished {
		return err
	}
	r.FileUnits(r.files, func(string) bool { return unparsed })
	return nil
}

func (r reading) pyright(ctx context.Context) error {
	var stdout sense.Document
	var report struct {
		Summary            *struct{}
		GeneralDiagnostics []struct {
			File, Severity, Message, Rule string
			Range                         struct{ Start struct{ Line, Character int } }
		}
	}
	out, err := r.lint(ctx, &stdout)
	if err != nil {
		return err
	}
	data, err := stdout.Bytes()
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, &report)
	understood := err == nil && report.Summary != nil
	finished, err := r.checkEnding(out, understood)
	if !finished {
		return err
	}
	reported := false
	for _, d := range report.GeneralDiagnostics {
		if d.Severity == "error" {
			exists := r.find(language.Type, d.File, d.Range.Start.Line+1, d.Range.Start.Character, d.Message)
			reported = reported || exists
		}
	}
	if !reported {
		r.Explain(out, language.ToolFailure)
	}
	r.FileUnits(r.files, never)
	return nil
}
