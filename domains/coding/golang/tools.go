package golang

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

func server(ctx context.Context, _ string) (domain.Server, error) {
	gopls, err := exec.LookPath("gopls")
	if s, _ := userSettings(ctx); err != nil {
		gopls = filepath.Join(cmp.Or(s.values["GOBIN"], filepath.Join(s.values["GOPATH"], "bin")), "gopls")
	}
	gopls, err = filepath.EvalSymlinks(gopls)
	if err != nil {
		return domain.Server{}, errors.New("gopls is not installed: use grep instead")
	}
	return domain.Server{Language: "go", Argv: []string{"sh", "-c", `GOPLSCACHE=$GOCACHE/gopls exec "$0" serve`, gopls}, ReadOnly: []string{gopls}}, nil
}

func depend(ctx context.Context, site domain.Site, dir string, d domain.Dependency) error {
	version := cmp.Or(d.Version, "latest")
	if d.Remove {
		version = "none"
	} else if '0' <= version[0] && version[0] <= '9' && filepath.Ext(version) != "" {
		version = "v" + version
	}
	command := domain.Command{Argv: []string{"go", "get", d.Name + "@" + version}, Dir: dir, Env: newProject(site, dir).env, Setup: true}
	if err := language.Succeeded(site.Run(ctx, command)); err != nil || !usesVendor(site, dir, nil) {
		return err
	}
	// The go command refuses a vendor folder that does not agree with go.mod.
	command.Argv = []string{"go", "mod", "vendor"}
	if workFile(site, dir) != "" {
		command.Argv = []string{"go", "work", "vendor"}
	}
	return language.Succeeded(site.Run(ctx, command))
}
