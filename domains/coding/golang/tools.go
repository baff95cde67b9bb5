package golang

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// server returns gopls, from the PATH or from where go install puts it.
func server(ctx context.Context, _ string) (domain.Server, error) {
	gopls, err := exec.LookPath("gopls")
	if err != nil {
		s, _ := userSettings(ctx) // Without Go there is no gopls either.
		installed := cmp.Or(s.values["GOBIN"], filepath.Join(s.values["GOPATH"], "bin"))
		gopls = filepath.Join(installed, "gopls")
	}
	gopls, err = filepath.EvalSymlinks(gopls)
	if err != nil {
		return domain.Server{}, errors.New("gopls is not installed: use grep instead")
	}
	const serve = `GOPLSCACHE=$GOCACHE/gopls exec "$0" serve`
	return domain.Server{Language: "go", Argv: []string{"sh", "-c", serve, gopls}, ReadOnly: []string{gopls}}, nil
}

// depend changes a dependency with go get.
func depend(ctx context.Context, site domain.Site, dir string, d domain.Dependency) error {
	get := []string{"go", "get", d.Name + "@" + versionQuery(d)}
	command := domain.Command{Argv: get, Dir: dir, Env: newProject(site, dir).env, Setup: true}
	if err := language.Succeeded(site.Run(ctx, command)); err != nil {
		return err
	}
	if !usesVendor(site, dir, nil) {
		return nil
	}
	// The go command refuses a vendor folder that does not agree with go.mod.
	command.Argv = []string{"go", "mod", "vendor"}
	if workFile(site, dir) != "" {
		command.Argv = []string{"go", "work", "vendor"}
	}
	return language.Succeeded(site.Run(ctx, command))
}

// versionQuery returns a dependency's version as go get takes it.
// A release such as 1.2.0 needs a "v", and a commit such as 1a2b3c does not.
func versionQuery(d domain.Dependency) string {
	startsWithDigit := strings.IndexAny(d.Version, "0123456789") == 0
	switch {
	case d.Remove:
		return "none"
	case startsWithDigit && filepath.Ext(d.Version) != "":
		return "v" + d.Version
	default:
		return cmp.Or(d.Version, "latest")
	}
}
