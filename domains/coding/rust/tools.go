package rust

import (
	"context"
	"path"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

func server(context.Context, string) (domain.Server, error) {
	return domain.Server{Language: "rust", Argv: []string{"rust-analyzer"}}, nil
}

// depend runs outside the tree, as fetch does.
func depend(ctx context.Context, site domain.Site, dir string, d domain.Dependency) error {
	verb, crate := "add", strings.TrimSuffix(d.Name+"@"+d.Version, "@")
	if d.Remove {
		verb, crate = "remove", d.Name
	}
	return language.Succeeded(site.Run(ctx, domain.Command{
		Argv:  []string{"sh", "-c", `cd && cargo "$1" --manifest-path "$2" "$3"`, "sh", verb, path.Join(site.Root, dir, "Cargo.toml"), crate},
		Setup: true, Env: []string{"CARGO_NET_OFFLINE=false", "CARGO_NET_RETRY=1"},
	}))
}
