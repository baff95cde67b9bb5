package typescript

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

const notFound = 127

func (r reading) missing() error {
	return r.Missing(r.Check, "its program is not in node_modules. Add it to devDependencies, or install the project's dependencies")
}

// tsc has no structured output, but this form is the one that editors and CI systems read.
var tscError = regexp.MustCompile(`^(?:(.+)\((\d+),(\d+)\): )?error TS(\d+): (.*)$`)

func tscClass(code int, file string) string {
	switch {
	case file == "" || path.Ext(file) == ".json":
		return language.Manifest
	case code < 1200 || (code >= 17000 && code < 18000) || code == 1434 || code == 1435 || code == 1472:
		return language.Syntax
	case code == 2307:
		return language.ImportGraph
	default:
		return language.Type
	}
}

func (r reading) tsc(ctx context.Context) error {
	var files []string
	reported, typed := false, false
	lines := sense.Lines{Take: func(line []byte) {
		text := sense.Text(string(line))
		found := tscError.FindStringSubmatch(text)
		if found == nil {
			if name := r.InTree(text); path.IsAbs(text) && name != "" && len(files) < sense.MaxTests {
				files = append(files, name)
			}
			return
		}
		// What is absent reads as 0.
		row, _ := strconv.Atoi(found[2])
		column, _ := strconv.Atoi(found[3])
		code, _ := strconv.Atoi(found[4])
		d := contracts.Diagnostic{Class: tscClass(code, found[1]), Line: row, Message: "TS" + found[4] + ": " + found[5]}
		if found[1] != "" {
			d.Path = r.InTree(found[1])
		}
		if d.Class != language.Manifest {
			d.Unit = d.Path
		}
		reported, typed = true, typed || (d.Class != language.Syntax && d.Class != language.Manifest)
		r.Place(d, column)
	}}
	out, err := r.Run(ctx, &lines)
	switch lines.Flush(); {
	case err != nil:
		return err
	case out.ExitCode == notFound:
		return r.missing()
	case len(files) == 0 && !reported:
		r.Unreadable(language.Build, "tsc checked no file", out.Stderr)
	}
	// It looks at types only once every file and its settings can be read.
	r.FileUnits(slices.Compact(slices.Sorted(slices.Values(files))), func(string) bool { return reported && !typed })
	r.Explain(out, language.Build)
	return nil
}

// eslint counts errors and not warnings, as its own exit code does.
func (r reading) eslint(ctx context.Context) error {
	var stdout sense.Document
	out, err := r.Run(ctx, &stdout)
	data, tooMuch := stdout.Bytes()
	var results []struct {
		FilePath string
		Messages []struct {
			RuleID, Message        string
			Severity, Line, Column int
			Fatal                  bool
		}
	}
	switch {
	case cmp.Or(err, tooMuch) != nil:
		return cmp.Or(err, tooMuch)
	case out.ExitCode == notFound:
		return r.missing()
	case out.ExitCode > 1 || json.Unmarshal(data, &results) != nil || results == nil:
		r.Unreadable(language.ToolFailure, "eslint did not finish", out.Stderr)
		return nil //nolint:nilerr // what cannot be read is a finding
	}
	for _, result := range results {
		name, unparsed := r.InTree(result.FilePath), false
		for _, m := range result.Messages {
			if unparsed = unparsed || m.Fatal; m.Severity == 2 {
				r.Place(contracts.Diagnostic{Class: language.Lint, Unit: name, Path: name, Line: m.Line, Message: strings.TrimPrefix(m.RuleID+": "+m.Message, ": ")}, m.Column)
			}
		}
		r.FileUnits([]string{name}, func(string) bool { return unparsed })
	}
	r.Explain(out, language.ToolFailure)
	return nil
}
