package typescript

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// stepPrefix starts the id of each step that counts by its exit code. Such a step is a test, and is its own unit.
func (r reading) stepPrefix() string { return path.Join(r.Check.Dir, "package.json") + " > " }

func (r reading) isStep(unit string) bool {
	return unit == r.Check.ID || strings.HasPrefix(unit, r.stepPrefix())
}

// judgeSteps accounts for the exit status of each step, once the runners' own results are in.
func (s *suite) judgeSteps(outcomes []*outcome, out domain.Output) error {
	reported := slices.ContainsFunc(outcomes, func(o *outcome) bool { return o.ended > 0 }) || len(s.Tests) > 0
	hasResults := len(s.Tests) > 0
	for _, o := range outcomes {
		namesRunner := len(o.inner) == 0 && o.runner() != ""
		switch {
		case o.finished && o.code == notFound && namesRunner && s.lacksRunner(o.runner()):
			s.stopped(o, "names a runner that is not among the dependencies", o.said(), reported)
		case o.finished && o.code == notFound && (namesRunner || len(outcomes) == 1):
			return s.missing()
		case !o.finished:
			s.stopped(o, "did not finish", out.Stderr, reported)
		case o.started > o.ended || (namesRunner && o.started == 0):
			s.stopped(o, "stopped without a report", cmp.Or(o.crash, o.said()), reported)
		default:
			s.judgeExit(o)
		}
		if o.finished && !namesRunner && len(o.inner) == 0 {
			s.recordStep(o, len(outcomes) == 1, hasResults)
		}
	}
	s.Explain(out, language.Runtime)
	return nil
}

// stopped reports a step whose results are missing. The check is dark unless another step has some.
func (s *suite) stopped(o *outcome, how, detail string, othersReported bool) {
	s.Omit(o.text, "it "+how)
	if o.finished && o.code == 0 && o.started == 0 && othersReported {
		return
	}
	s.Dark = s.Dark || !othersReported
	s.Place(contracts.Diagnostic{Class: language.Runtime, Message: "`" + o.text + "` " + how, Detail: frames.ReplaceAllString(detail, "")}, 0)
}

// Coverage falls whenever tests are run on code that they were not written for, so it is never charged to a test.
var lowCoverage = regexp.MustCompile(`ERROR: Coverage for|coverage threshold`)

// ownFailure reports whether a step that ran no runner failed, other than for its coverage alone.
func (o *outcome) ownFailure() bool {
	return o.code != 0 && o.started == 0 && len(o.inner) == 0 && (o.crash != "" || !lowCoverage.MatchString(o.said()))
}

// judgeExit reports a crash or an exit status that the step's results do not explain.
func (s *suite) judgeExit(o *outcome) {
	// Runners exit with 1 when tests fail, but for mocha, which exits with their number.
	explained := o.failures > 0 && (o.code == 1 || o.code == min(o.failures, 255))
	switch {
	case o.code == 0 || o.ownFailure():
	case o.crash != "":
		s.fault("", o.crash)
	case !explained:
		message := fmt.Sprintf("`%s` exited with status %d, which no failing test explains", o.text, o.code)
		s.Place(contracts.Diagnostic{Class: language.Runtime, Message: message, Detail: o.said()}, 0)
	}
}

// recordStep adds a step that names no runner as a test. Beside a runner's own results it is not counted.
func (s *suite) recordStep(o *outcome, alone, besideResults bool) {
	id := s.stepPrefix() + o.text
	if o.dir != s.Check.Dir {
		id += " (in " + o.dir + ")"
	}
	if alone {
		id = s.Check.ID
	}
	t := contracts.Test{ID: id, Unit: id, Status: contracts.Passed, Group: besideResults}
	switch {
	case !o.ownFailure():
	case o.couldNotRun() != "":
		t.Status = contracts.Skipped
		s.Omit(o.text, s.Unrooted(o.couldNotRun()))
	default:
		t.Status = contracts.Failed
		t.Output = s.Unrooted(fmt.Sprintf("%s\n[exit status %d]", frames.ReplaceAllString(o.said(), ""), o.code))
	}
	s.Record(t)
}
