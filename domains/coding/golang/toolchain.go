package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"net/url"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// The first release whose go build and go test report compile errors as JSON.
const oldestGo = "go1.24"

// settings is the user's go env.
type settings map[string]string

func userSettings(ctx context.Context) (settings, error) {
	cmd := exec.CommandContext(ctx, "go", "env", "-json")
	// In a module, go env could download and run the toolchain that go.mod names.
	cmd.Dir = "/"
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("the go toolchain is not on the PATH. Install Go from https://go.dev/dl, then run pawl doctor")
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("the go toolchain does not work: go env ended with %w: %s. Repair or reinstall Go", err, strings.TrimSpace(string(failed.Stderr)))
	}
	var s settings
	if err == nil {
		err = json.Unmarshal(out, &s)
	}
	return s, err
}

func (s settings) pass(names ...string) (env []string) {
	for _, name := range names {
		env = append(env, name+"="+s[name])
	}
	return env
}

// downloads is the user's module cache, in the layout of a module proxy.
func (s settings) downloads() string { return filepath.Join(s["GOMODCACHE"], "cache", "download") }

func locate(ctx context.Context, p domain.Project) (domain.Installation, error) {
	s, err := userSettings(ctx)
	if err != nil {
		return domain.Installation{}, err
	}
	release, _, _ := strings.Cut(s["GOVERSION"], " ")
	if version.IsValid(release) && version.Compare(release, oldestGo) < 0 {
		return domain.Installation{}, fmt.Errorf("the go toolchain is %s, and Pawl needs %s or later. Install it from https://go.dev/dl", release, oldestGo)
	}
	readable := []string{s.downloads()}
	for _, proxy := range strings.FieldsFunc(s["GOPROXY"], func(c rune) bool { return c == ',' || c == '|' }) {
		if dir, local := strings.CutPrefix(proxy, "file://"); local {
			readable = append(readable, dir)
		}
	}
	needs := p.Dir
	for _, name := range p.Files.Paths {
		if language.Named(name, manifests...) {
			needs += "\n" + name + "\n" + p.Files.Text(name)
		}
	}
	return domain.Installation{
		Needs: needs, Setup: func(ctx context.Context, site domain.Site) error { return download(ctx, site, p.Dir) },
		Version: fmt.Sprintf("%s %s/%s", release, s["GOHOSTOS"], s["GOHOSTARCH"]),
		Path:    []string{filepath.Join(s["GOROOT"], "bin")},
		Grant: domain.Grant{
			ReadOnly: []string{s["GOROOT"]},
			Env: append(s.pass("GOTOOLCHAIN"),
				"GOCACHE="+p.Cache, "GOMODCACHE="+p.Store, "GOPROXY=off", "GOFLAGS=-buildvcs=false -modcacherw", "PAWL_GO_TESTS="+p.Scratch),
		},
		SetupGrant: domain.Grant{ReadOnly: readable, Env: s.pass("GOPROXY", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOINSECURE")},
	}, nil
}

var (
	networkFailed = regexp.MustCompile(`dial tcp|i/o timeout|connection (refused|reset)|x509:|TLS handshake|unexpected EOF|: (429|5\d\d) [A-Z]|unable to access|disabled by GOPROXY=off`)
	// The checks report these, where a fixer or the model can mend them.
	manifestBroken = regexp.MustCompile(`errors parsing|updates to go\.mod needed|missing go\.sum entry|no modules specified|go\.mod file not found|missing module declaration`)
)

func download(ctx context.Context, site domain.Site, dir string) error {
	if _, err := site.Files.Stat(path.Join(dir, "vendor", "modules.txt")); err == nil {
		return nil
	}
	if !slices.Contains(site.Paths, path.Join(dir, "go.mod")) {
		return nil
	}
	out, err := newProject(site, dir).fetch(ctx, "download")
	said := strings.TrimSpace(out.Stderr)
	switch {
	case err != nil || out.ExitCode == 0 || manifestBroken.MatchString(said):
		return err
	case networkFailed.MatchString(said):
		return fmt.Errorf("cannot download the modules of %s: %s. Check the network, or run go mod download there first", path.Join(dir, "go.mod"), said)
	default:
		return domain.Unresolved(said)
	}
}

// fetch runs a go mod command on what the user has already downloaded, which
// needs neither network nor credentials, and then on their proxy.
func (p *project) fetch(ctx context.Context, verb string) (domain.Output, error) {
	s, err := userSettings(ctx)
	if err != nil {
		return domain.Output{}, err
	}
	command := domain.Command{Argv: []string{"go", "mod", verb}, Dir: p.dir, Setup: true}
	local := (&url.URL{Scheme: "file", Path: s.downloads()}).String()
	command.Env = slices.Concat(p.env, []string{"GOPROXY=" + local, "GONOPROXY=none", "GONOSUMDB=*"})
	if out, err := p.site.Run(ctx, command); err != nil || out.ExitCode == 0 {
		return out, err
	}
	command.Env = p.env
	return p.site.Run(ctx, command)
}

// warm compiles and vets the part of the standard library that every test needs.
func warm(ctx context.Context, site domain.Site) error {
	const test = "package warm\n\nimport \"testing\"\n\nfunc TestNothing(*testing.T) {}\n"
	err := errors.Join(
		site.Files.WriteFile("go.mod", []byte("module warm\n\ngo 1.24\n"), 0o644),
		site.Files.WriteFile("warm_test.go", []byte(test), 0o644),
	)
	if err != nil {
		return err
	}
	// Vet's flags are part of its cache's keys.
	out, err := site.Run(ctx, domain.Command{Argv: append([]string{"sh", "-c", `"$@" . && go test -vet=off .`, "sh"}, vetCommand...)})
	if err == nil && out.ExitCode != 0 {
		err = fmt.Errorf("the go toolchain cannot run an empty test in the sandbox: %s", strings.TrimSpace(out.Stderr+out.Stdout))
	}
	return err
}
