package typescript

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// The report goes through a file, so that nothing that a test prints gets into it.
// Vitest has its type checker write a cache into vitest's own package, which is read-only.
const viaFile = `script=$1; shift
case $script in *vitest*--typecheck*)
	printf '#!/bin/sh\nexec %s "$@" --tsBuildInfoFile "$TMPDIR/types"\n' "$(command -v vue-tsc >/dev/null && echo vue-)tsc" > "$TMPDIR/checker"
	chmod +x "$TMPDIR/checker"; set -- "$@" --typecheck.checker="$TMPDIR/checker"
esac
sh -c "$script" sh --outputFile="$TMPDIR/report.json" "$@" >&2; status=$?; cat "$TMPDIR/report.json"; exit $status`

// runJest runs jest or vitest, which has the same report.
func (s suite) runJest(ctx context.Context, files []string) (domain.Output, error) {
	flags := []string{"--json", "--ci", "--bail=0", "--coverage=false", "--watchAll=false", "--passWithNoTests"}
	if strings.HasPrefix(path.Base(s.Check.ID), "vitest") {
		flags = []string{"--reporter=json", "--bail=0", "--coverage.enabled=false", "--passWithNoTests"}
	}
	var stdout sense.Document
	argv := slices.Concat([]string{"sh", "-c", viaFile, "sh", s.Check.Command[2]}, files, flags)
	out, err := s.Site.Run(ctx, domain.Command{Argv: argv, Dir: s.Check.Dir, Stdout: &stdout, Sidecars: true})
	data, tooMuch := stdout.Bytes()
	if err := cmp.Or(err, tooMuch); err != nil {
		return out, err
	}
	var report struct {
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []struct {
				Title, Status                   string
				AncestorTitles, FailureMessages []string
			}
		}
	}
	if json.Unmarshal(data, &report) != nil || report.TestResults == nil {
		s.Unreadable(language.Runtime, "the runner stopped without a report", s.Unrooted(out.Stderr))
		return out, nil //nolint:nilerr // what cannot be read is a finding
	}
	for _, result := range report.TestResults {
		file, blamed := s.InTree(result.Name), false
		s.failed[file] = false
		for _, t := range result.AssertionResults {
			status := cmp.Or(map[string]contracts.Status{"passed": contracts.Passed, "failed": contracts.Failed}[t.Status], contracts.Skipped)
			s.record(file, append(slices.DeleteFunc(t.AncestorTitles, func(title string) bool { return title == "" }), t.Title), status, strings.Join(t.FailureMessages, "\n"))
			blamed = blamed || status == contracts.Failed
		}
		if result.Status != "passed" && result.Status != "skipped" && result.Status != "focused" && !blamed {
			s.fileFailed(file, result.Message)
		}
	}
	return out, nil
}

// nodeEvent is a line from reporter.mjs.
type nodeEvent struct {
	Type, Name, File, Text, Failure string
	Nesting                         int
	Suite, Skipped                  bool
}

const deepest = 100

func (s suite) runNode(ctx context.Context, files []string) (domain.Output, error) {
	var titles []string
	ended, said := false, map[string]*clip.Buffer{}
	lines := sense.Lines{Take: func(line []byte) {
		var e nodeEvent
		if json.Unmarshal(line, &e) != nil || e.Nesting < 0 || e.Nesting > min(len(titles), deepest) || len(said) > sense.MaxDiagnostics {
			return
		}
		file := s.InTree(e.File)
		said[file] = cmp.Or(said[file], clip.NewBuffer(sense.MaxText))
		switch e.Type {
		case "end":
			ended = true
		case "test:stderr":
			_, _ = said[file].Write([]byte(e.Text))
		case "test:start":
			titles = append(titles[:e.Nesting], clip.Line(e.Name, 1000))
		case "test:pass", "test:fail":
			s.nodeResult(file, append(titles[:e.Nesting:e.Nesting], clip.Line(e.Name, 1000)), e, said[file].String())
		}
	}}
	out, err := s.Run(ctx, &lines, append([]string{"--test-reporter=data:text/javascript," + url.PathEscape(reporter), "--test-reporter-destination=stdout"}, files...)...)
	if !ended && err == nil {
		s.Unreadable(language.Runtime, "the runner stopped without a report", s.Unrooted(out.Stderr))
	}
	s.Dark = !ended
	return out, err
}

func (s suite) nodeResult(file string, titles []string, e nodeEvent, said string) {
	if _, known := s.failed[file]; !known {
		s.failed[file] = false
	}
	// A file that reports no test of its own, or exits badly, is itself reported as one.
	isFile, failed := e.Nesting == 0 && s.InTree(e.Name) == file, e.Type == "test:fail"
	switch {
	case isFile && failed:
		s.fileFailed(file, said)
	case e.Suite && failed && e.Failure != "subtestsFailed":
		s.fileFailed(file, e.Text)
	case isFile || e.Suite:
	case e.Skipped:
		s.record(file, titles, contracts.Skipped, "")
	case failed:
		s.record(file, titles, contracts.Failed, e.Text)
	default:
		s.record(file, titles, contracts.Passed, "")
	}
}
