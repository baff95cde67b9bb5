package golang

import (
	"context"
	"fmt"
	"go/version"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// oldestGo is the first release whose go build and go test report compile errors as JSON.
const oldestGo = "go1.24"

func locate(ctx context.Context, p domain.Project) (domain.Installation, error) {
	s, err := userSettings(ctx)
	if err != nil {
		return domain.Installation{}, err
	}
	release, _, _ := strings.Cut(s.values["GOVERSION"], " ")
	if version.IsValid(release) && version.Compare(release, oldestGo) < 0 {
		const remedy = "Install it from https://go.dev/dl"
		return domain.Installation{}, fmt.Errorf("the go toolchain is %s, and Pawl needs %s or later. %s", release, oldestGo, remedy)
	}
	if err := s.checkCCompiler(p); err != nil {
		return domain.Installation{}, err
	}
	grant := s.cGrant()
	grant.Env = append(grant.Env, s.buildEnv()...)

	flags := s.flags()
	second := secondManifest(p)
	if second != "" {
		flags = lists.Plus(flags, "-modfile="+path.Join(p.Root, second))
	}
	chosen := language.Key(slices.Concat(flags, grant.Env, []string{p.Files.Text(second)})...)

	grant.ReadOnly = append(grant.ReadOnly, s.values["GOROOT"])
	grant.Env = slices.Concat(grant.Env, s.pass("GOTOOLCHAIN"), []string{
		"GOCACHE=" + p.Cache, "GOMODCACHE=" + p.Store, "PAWL_GO_TESTS=" + p.Scratch,
		"GOFLAGS=" + strings.Join(slices.Concat(ownFlags, flags), " "),
		// In a workspace go adds to go.work.sum as it builds, and would ask the checksum database about what is already in the store.
		"GOPROXY=off", "GONOSUMDB=*",
	})
	return domain.Installation{
		Version:       fmt.Sprintf("%s %s/%s", release, s.values["GOHOSTOS"], s.values["GOHOSTARCH"]),
		Path:          []string{filepath.Join(s.values["GOROOT"], "bin")},
		Grant:         grant,
		SetupGrant:    s.downloadGrant(),
		Mirrors:       s.privateHosts(),
		BaseAddresses: func() []string { return moduleHosts(p.Base) },
		Needs:         needs(p) + "\n" + chosen,
		Setup:         func(ctx context.Context, site domain.Site) error { return download(ctx, site, p, s.flags()) },
		Generated:     workSums(p.Files),
	}, nil
}

// secondManifest returns the path of the file that the project always tests with in place of go.mod, or "".
// A project keeps one so that its users need not download what only its tests require.
func secondManifest(p domain.Project) string {
	isSecond := func(name string) bool {
		return path.Dir(name) == p.Dir && path.Ext(name) == ".mod" && path.Base(name) != "go.mod"
	}
	// GOFLAGS cannot hold a path with a space in it.
	if !slices.ContainsFunc(p.Base.Paths, isSecond) || strings.ContainsAny(p.Root, " \t") {
		return ""
	}
	m := newModule(p.Base, p.Dir, language.Automation(p.Base))
	runs := m.testRuns()
	if p.Recipe.Test != "" {
		runs = m.testRunsOf(p.Recipe.Test)
	}
	if len(runs) == 0 || slices.ContainsFunc(runs, func(run testInvocation) bool { return run.modfile != runs[0].modfile }) {
		return ""
	}
	name := path.Join(p.Dir, runs[0].modfile)
	if !isSecond(name) || !p.Files.Has(name) {
		return ""
	}
	return name
}

// splitProxies returns the entries of a list such as GOPROXY, which either commas or bars separate.
func splitProxies(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return c == ',' || c == '|' })
}

func (s settings) downloadGrant() domain.Grant {
	readable := []string{s.downloads()}
	for _, proxy := range splitProxies(s.values["GOPROXY"]) {
		if dir, local := strings.CutPrefix(proxy, "file://"); local {
			readable = append(readable, dir)
		}
	}
	return domain.Grant{ReadOnly: readable, Env: s.pass("GOPROXY", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOINSECURE")}
}

// needs takes in every manifest of the tree, because a workspace or a replacement can lead to any of them.
func needs(p domain.Project) string {
	facts := []string{p.Dir}
	for _, name := range p.Files.Paths {
		if language.Named(name, manifests...) {
			facts = append(facts, name, p.Files.Text(name))
		}
	}
	return strings.Join(facts, "\n")
}

// workSums returns the files that the go command writes beside each go.work.
func workSums(files domain.Files) (names []string) {
	for _, name := range files.Paths {
		if path.Base(name) == "go.work" {
			names = append(names, name+".sum")
		}
	}
	return names
}

// warm compiles and vets the part of the standard library that every test needs.
func warm(ctx context.Context, site domain.Site) error {
	const test = "package warm\n\nimport \"testing\"\n\nfunc TestNothing(*testing.T) {}\n"
	if err := site.Files.WriteFile("go.mod", []byte("module warm\n\ngo 1.24\n"), 0o644); err != nil {
		return err
	}
	if err := site.Files.WriteFile("warm_test.go", []byte(test), 0o644); err != nil {
		return err
	}
	// Vet's flags are part of its cache's keys.
	out, err := site.Run(ctx, domain.Command{Argv: append([]string{"sh", "-c", `"$@" . && go test -vet=off .`, "sh"}, vetCommand...)})
	if err != nil {
		return err
	}
	if out.ExitCode != 0 {
		return fmt.Errorf("the go toolchain cannot run an empty test in the sandbox: %s", strings.TrimSpace(out.Stderr+out.Stdout))
	}
	return nil
}
