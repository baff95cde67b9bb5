package language_test

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// Toy is an imaginary language. Its projects have a toy.toml, and "toy test" prints a line such as "ok sum" or "FAIL sum" for each test.
func toy() language.Language {
	return language.Language{
		Toolchain:    domain.Toolchain{ID: "toy", Locate: locate},
		Extensions:   []string{".toy"},
		Manifests:    []string{"toy.toml"},
		Checks:       checks,
		Measure:      measure,
		IsTest:       func(name string) bool { return strings.HasSuffix(name, "_test.toy") },
		Declarations: dialect.Declarations,
		Review:       dialect.Review,
	}
}

var dialect = language.Dialect{
	Literal:     regexp.MustCompile(`(#.*)|"[^"]*"`),
	Declaration: regexp.MustCompile(`\b(?:fun|let) (\w+)`),
	Holder:      regexp.MustCompile(`\bfun (\w+)`),
	Import:      regexp.MustCompile(`(?m)^use .*`),
}

func locate(ctx context.Context, _ domain.Project) (domain.Installation, error) {
	program, err := exec.LookPath("toy")
	if err != nil {
		return domain.Installation{}, errors.New("toy is not on the PATH: install it, then run pawl doctor")
	}
	version, err := exec.CommandContext(ctx, program, "--version").Output()
	if err != nil {
		return domain.Installation{}, fmt.Errorf("toy does not work: %w", err)
	}
	folders := []string{filepath.Dir(program)}
	return domain.Installation{Version: string(version), Path: folders, Grant: domain.Grant{ReadOnly: folders}}, nil
}

func checks(files domain.Files) (all []contracts.Check) {
	for _, dir := range language.Projects(files, "toy.toml") {
		all = append(all, contracts.Check{
			ID:           "toy-test",
			Dir:          dir,
			Sensor:       "test",
			Command:      []string{"toy", "test"},
			Required:     true,
			Tests:        true,
			FailureClass: language.Runtime,
			TestClass:    language.TestFailure,
		})
	}
	return all
}

var statuses = map[string]contracts.Status{"ok": contracts.Passed, "FAIL": contracts.Failed}

func measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	r := &language.Reading{Site: site, Check: check, Scope: scope, Dialect: dialect}
	var plants []sense.Plant
	if scope.Plant {
		plants = plant(site, check.Dir)
	}
	lines := &sense.Lines{Take: func(line []byte) {
		word, name, _ := strings.Cut(string(line), " ")
		if status, isResult := statuses[word]; isResult {
			r.Record(contracts.Test{ID: path.Join(check.Dir, name), Unit: check.Dir, Status: status})
		}
	}}
	out, err := r.Run(ctx, lines)
	lines.Flush()
	r.Mark(plants)
	r.Explain(out, check.FailureClass)
	return r.Done(err)
}

// plant adds a test that must fail. The checkout is put back afterwards, so nothing need remove it.
func plant(site domain.Site, dir string) []sense.Plant {
	planted := sense.NewPlant(dir)
	text := "test " + planted.Name + " { fail }\n"
	err := site.Files.WriteFile(path.Join(dir, planted.Name+"_test.toy"), []byte(text), 0o644)
	if err != nil {
		return nil
	}
	return []sense.Plant{planted}
}

func Example() {
	code, err := coding.New(toy())
	if err != nil {
		fmt.Println(err)
		return
	}
	workspace := domain.Files{Paths: []string{"api/sum.toy", "api/sum_test.toy", "api/toy.toml"}}
	found, err := code.Suite.Checks(workspace, "")
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, check := range found {
		fmt.Println(check.ID, check.Command)
	}
	// Output: api/toy-test [toy test]
}
