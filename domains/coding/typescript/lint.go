package typescript

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

func (r reading) missing() error {
	return r.Missing(r.Check, "its program is not in node_modules. Add it to devDependencies, or install the project's dependencies")
}

// tscError matches an error of tsc's. It has no structured output, but this form is the one that editors and CI systems read.
var tscError = regexp.MustCompile(`^(?:(.+)\((\d+),(\d+)\): )?error TS(\d+): (.*)$`)

// tscClass returns the class of the error with a code, such as 2307 for TS2307.
func tscClass(code int, file string) string {
	const moduleNotFound = 2307
	isJSXSyntax := code >= 17000 && code < 18000
	isSyntax := code < 1200 || isJSXSyntax || code == 1434 || code == 1435 || code == 1472
	switch {
	case file == "" || path.Ext(file) == ".json":
		return language.Manifest
	case isSyntax:
		return language.Syntax
	case code == moduleNotFound:
		return language.ImportGraph
	default:
		return language.Type
	}
}

// tscFinding reads a match of tscError. What is absent from it reads as 0.
func (r reading) tscFinding(found []string) (d contracts.Diagnostic, column int) {
	row, _ := strconv.Atoi(found[2])
	column, _ = strconv.Atoi(found[3])
	code, _ := strconv.Atoi(found[4])
	d = contracts.Diagnostic{Class: tscClass(code, found[1]), Line: row, Message: "TS" + found[4] + ": " + found[5]}
	if found[1] != "" {
		d.Path = r.InTree(found[1])
	}
	if d.Class != language.Manifest {
		d.Unit = d.Path
	}
	return d, column
}

// tsc is the sensor that checks types. Its output has the errors, and the path of each file that it read.
func (r reading) tsc(ctx context.Context) error {
	files := map[string]bool{}
	reachedTypes := false
	lines := sense.Lines{Take: func(line []byte) {
		text := sense.Text(string(line))
		if found := tscError.FindStringSubmatch(text); found != nil {
			d, column := r.tscFinding(found)
			reachedTypes = reachedTypes || (d.Class != language.Syntax && d.Class != language.Manifest)
			r.Place(d, column)
		} else if name := r.InTree(text); path.IsAbs(text) && inTree(r.Site, name) {
			files[name] = true
		}
	}}
	out, err := r.Run(ctx, &lines)
	lines.Flush()
	reported := len(r.Diagnostics) > 0
	switch {
	case err != nil:
		return err
	case out.ExitCode == notFound:
		return r.missing()
	case len(files) == 0 && !reported:
		r.Unreadable(language.Build, "tsc checked no file", out.Stderr)
	}
	// The compiler looks at types only once it can read every file and its settings.
	blocked := reported && !reachedTypes
	names := slices.Sorted(maps.Keys(files))
	r.FileUnits(names, func(string) bool { return blocked })
	if !blocked {
		r.Reached = names
	}
	r.Explain(out, language.Build)
	return nil
}

// eslintResult is what eslint says of one file.
type eslintResult struct {
	FilePath     string
	WarningCount int
	Messages     []struct {
		RuleID, Message        string
		Severity, Line, Column int
		Fatal                  bool
	}
}

// These are eslint's severities.
const (
	eslintWarning = 1
	eslintError   = 2
)

var maxWarnings = regexp.MustCompile(`--max-warnings[= ](\d+)`)

// leastSeverity returns the lowest severity that fails eslint. Warnings do if there are more than the project allows.
func (r reading) leastSeverity(results []eslintResult) int {
	allowed, err := strconv.Atoi(firstGroup(maxWarnings, strings.Join(r.Check.Command, " ")))
	for _, result := range results {
		allowed -= result.WarningCount
	}
	if err == nil && allowed < 0 {
		return eslintWarning
	}
	return eslintError
}

func (r reading) eslint(ctx context.Context) error {
	var stdout sense.Document
	out, err := r.Run(ctx, &stdout)
	if err != nil {
		return err
	}
	if out.ExitCode == notFound {
		return r.missing()
	}
	data, err := stdout.Bytes()
	if err != nil {
		return err
	}
	// A plug-in may print before the report, which is the last line.
	data = bytes.TrimSpace(data)
	data = data[bytes.LastIndexByte(data, '\n')+1:]
	var results []eslintResult
	err = json.Unmarshal(data, &results)
	if out.ExitCode > 1 || err != nil || results == nil {
		r.Unreadable(language.ToolFailure, "eslint did not finish", out.Stderr)
		return nil //nolint:nilerr // Output that cannot be read is a finding.
	}
	least := r.leastSeverity(results)
	for _, result := range results {
		name := r.InTree(result.FilePath)
		unparsed := false
		for _, m := range result.Messages {
			unparsed = unparsed || m.Fatal
			if m.Severity >= least {
				message := strings.TrimPrefix(m.RuleID+": "+m.Message, ": ")
				r.Place(contracts.Diagnostic{Class: language.Lint, Unit: name, Path: name, Line: m.Line, Message: message}, m.Column)
			}
		}
		r.FileUnits([]string{name}, func(string) bool { return unparsed })
	}
	r.Explain(out, language.ToolFailure)
	return nil
}

// lint runs the test script's other linters and formatters. Each counts by its exit code.
func (r reading) lint(ctx context.Context) error {
	var run stepRun
	out, err := run.run(ctx, r.Site, r.stepCommand(), r.steps())
	if err != nil {
		return err
	}
	for _, o := range run.outcomes {
		switch {
		case !o.finished:
			r.Unreadable(language.ToolFailure, fmt.Sprintf("`%s` did not finish", o.text), out.Stderr)
		case o.couldNotRun() != "":
			r.Omit(o.text, r.Unrooted(o.couldNotRun()))
		case o.code != 0:
			r.Place(contracts.Diagnostic{Class: language.Lint, Message: fmt.Sprintf("`%s` fails", o.text), Detail: o.said()}, 0)
		}
	}
	r.Explain(out, language.ToolFailure)
	return nil
}
