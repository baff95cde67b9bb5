package rust

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// runScript runs a test command from pawl.toml as it is. It cannot be narrowed, so it runs whole for every scope.
func (r *testRun) runScript(ctx context.Context) error {
	t, out, err := r.transcribe(ctx, r.Check.Command, nil)
	for _, s := range t.sections {
		// A script can run one suite several times, with other features.
		if r.sections[s.suite] != nil {
			r.recordSection(s, err != nil)
			continue
		}
		r.sections[s.suite] = s
		r.record(s.suite, err != nil)
	}
	switch {
	case err != nil:
		return err
	case len(t.sections) > 0:
		r.omitUnreached(out.ExitCode)
		r.Explain(out, language.Runtime)
	case out.ExitCode != 0 && failedPackage.MatchString(out.Stdout):
		r.Unreadable(language.Build, "the tests do not build", r.Unrooted(out.Stdout))
	default:
		test := contracts.Test{ID: r.Check.ID, Unit: r.Check.ID, Status: contracts.Passed, Output: out.Stdout}
		if out.ExitCode != 0 {
			test.Status = contracts.Failed
		}
		r.RecordCase(test)
		r.Units = append(r.Units, contracts.Unit{ID: test.Unit})
	}
	return nil
}

// omitUnreached lists the test programs that a failure may have kept from running.
func (r *testRun) omitUnreached(exitCode int) {
	if exitCode == 0 {
		return
	}
	for _, t := range r.targets {
		if t.Test && r.sections[suite{target: t}] == nil {
			r.Omit(t.id, "the test command failed without running it. Give cargo --no-fail-fast")
		}
	}
}

var nextestLine = regexp.MustCompile(`^ *(?:TRY \d+ )?(PASS|LEAK|FAIL|TIMEOUT|ABORT|SIG[A-Z]+) \[[ >\d.]+s\] +` +
	`(?:\([^)]*\) +)?(\S+) +(\S+)$`)

// readNextest reads a line that may be a result of cargo-nextest, which names the program on every line.
func (t *transcript) readNextest(text string) {
	if t.build != nil || !strings.Contains(text, "s] ") {
		return
	}
	found := nextestLine.FindStringSubmatch(text)
	if found == nil {
		return
	}
	program := t.program(found[2])
	if program == nil || t.count > sense.MaxTests {
		return
	}
	i := slices.IndexFunc(t.sections, func(s *section) bool { return s.suite == suite{target: program} })
	if i < 0 {
		i = len(t.sections)
		t.sections = append(t.sections, &section{suite: suite{target: program}, ended: true, said: clip.NewBuffer(sense.MaxText)})
	}
	status := contracts.Failed
	if found[1] == "PASS" || found[1] == "LEAK" {
		status = contracts.Passed
	}
	t.sections[i].results = append(t.sections[i].results, &result{name: found[3], status: status})
	t.count++
	t.nextest = true
}

// nextestProgram returns the target with one of nextest's ids, such as "cart", "cart::api" or "cart::bin/shop".
func (w *workspace) nextestProgram(id string) *target {
	name, rest, _ := strings.Cut(id, "::")
	for _, t := range w.targets {
		if t.id == strings.TrimSuffix(name+"/"+rest, "/") || t.id == name+"/test/"+rest {
			return t
		}
	}
	return nil
}
