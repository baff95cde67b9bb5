package typescript

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

func server(_ context.Context, name string) (domain.Server, error) {
	id := "javascript"
	if strings.Contains(path.Ext(name), "ts") {
		id = "typescript"
	}
	if strings.HasSuffix(name, "x") {
		id += "react"
	}
	return domain.Server{Language: id, Argv: []string{"typescript-language-server", "--stdio"}}, nil
}

// npmChange runs npm on a copy of the manifests, away from the workspace's .npmrc, and copies them back.
const npmChange = `here=$PWD
cp package.json "$TMPDIR" && { cp package-lock.json "$TMPDIR" 2>/dev/null; cd "$TMPDIR"; } &&
npm "$@" --package-lock-only --ignore-scripts --git=false --no-audit --no-fund --fetch-retries=0 --loglevel=error &&
cat package.json > "$here/package.json" && if [ -f "$here/package-lock.json" ]; then cat package-lock.json > "$here/package-lock.json"; fi`

func depend(ctx context.Context, site domain.Site, dir string, d domain.Dependency) error {
	verb := "install"
	spec := d.Name + "@" + cmp.Or(d.Version, "latest")
	if d.Remove {
		verb = "uninstall"
		spec = d.Name
	}
	return language.Succeeded(site.Run(ctx, domain.Command{Argv: []string{"sh", "-c", npmChange, "sh", verb, spec}, Dir: dir, Setup: true}))
}
