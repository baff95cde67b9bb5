package golang

import (
	"context"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// framing is the flag with which a test program marks its own lines, as it does for go test -json.
const framing = "-test.v=test2json"

var framed = regexp.MustCompile(`\x16\s*(?:=== (RUN) +|--- (PASS|FAIL|SKIP): )(\S+)`)

// statuses maps the word on a framed line to what it says of the test. One that has only started counts as blocked.
var statuses = map[string]contracts.Status{
	"RUN":  contracts.Blocked,
	"PASS": contracts.Passed,
	"FAIL": contracts.Failed,
	"SKIP": contracts.Skipped,
}

// linkScript builds a package's test program. It declines if GOFLAGS has a flag that only go test would pass on to the program.
const linkScript = `case " $GOFLAGS" in *-short* | *-skip=* | *-cpu=* | *-parallel=* | *-shuffle=* | *-exec=* | *-failfast*) exit 1 ;; esac
program=$PAWL_GO_TESTS/$0.test
rm -f "$program" && go test -c -vet=off -o "$program" "$@" && test -x "$program"`

// repeater links each package's tests once. go test would link them for every run, which takes longer than most tests do.
func repeater(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (domain.Repeat, error) {
	if hasScript(check) {
		return nil, nil
	}
	p, err := load(ctx, site, check, scope)
	if err != nil || len(p.selected) == 0 {
		return nil, err
	}
	for i, pkg := range p.selected {
		link := slices.Concat([]string{"sh", "-c", linkScript, fmt.Sprint(i), allErrors}, p.flags, []string{pkg.ImportPath})
		out, err := p.run(ctx, io.Discard, link...)
		if err != nil || out.ExitCode != 0 {
			return nil, err
		}
	}
	argv := []string{"-test.paniconexit0", "-test.count=1", "-test.timeout=0s", framing}
	if limit := parseArguments(p.options.Pacing).flags["parallel"]; limit != "" {
		argv = append(argv, "-test.parallel="+limit)
	}
	_, narrowing := p.narrow()
	if len(narrowing) > 0 {
		argv = append(argv, strings.Replace(narrowing[0], "-", "-test.", 1))
	}
	repeat := func(ctx context.Context) (contracts.Report, error) {
		var report contracts.Report
		for i := range p.selected {
			tests, err := p.rerun(ctx, i, argv)
			report.Tests = append(report.Tests, tests...)
			if err != nil {
				return report, err
			}
		}
		return report, nil
	}
	return repeat, nil
}

// rerun runs the test program of the i'th selected package once more. It reads the results
// as addTests does: a failure stands, and a test that never ended has failed unless another test has.
func (p *project) rerun(ctx context.Context, i int, argv []string) (tests []contracts.Test, err error) {
	pkg := p.selected[i]
	ran := map[string]contracts.Status{}
	lines := &sense.Lines{Take: func(line []byte) {
		found := framed.FindStringSubmatch(string(line))
		if found == nil || len(ran) >= sense.MaxTests {
			return
		}
		name := found[3]
		if ran[name] != contracts.Failed {
			ran[name] = statuses[found[1]+found[2]]
		}
	}}
	_, err = p.site.Run(ctx, domain.Command{
		Argv:     append([]string{"sh", "-c", `exec "$PAWL_GO_TESTS/$0.test" "$@" 2>&1`, fmt.Sprint(i)}, argv...),
		Dir:      pkg.Dir,
		Env:      p.env,
		Stdout:   lines,
		Sidecars: true,
	})
	anyFailed := slices.Contains(slices.Collect(maps.Values(ran)), contracts.Failed)
	for name, status := range ran {
		if status == contracts.Blocked && !anyFailed {
			status = contracts.Failed
		}
		tests = append(tests, contracts.Test{ID: pkg.ImportPath + "." + name, Status: status})
	}
	return tests, err
}
