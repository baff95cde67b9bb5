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
		gopls = filepath.Join(cmp.Or(s["GOBIN"], filepath.Join(s["GOPATH"], "bin")), "gopls")
	}
	if gopls, err = filepath.EvalSymlinks(gopls); err != nil {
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
	return language.Succeeded(site.Run(ctx, domain.Command{Argv: []string{"go", "get", d.Name + "@" + version}, Dir: dir, Env: newProject(site, dir).env, Setup: true}))
}
