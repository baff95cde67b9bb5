// Package pawl is the entry point of a Pawl binary. A custom build is a main
// function that lists its own domains, tools and providers: see cmd/pawl.
package pawl

import (
	"os"

	"github.com/pawl-dev/pawl/internal/app/cli"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// Build is what a binary is made of. The first domain takes the workspaces that none claims.
type Build struct {
	Domains   []domain.Domain
	Tools     []tool.Tool
	Providers []provider.Provider
}

// Main runs the command line and exits.
func Main(build Build) {
	os.Exit(cli.Run(catalog.Catalog{Domains: build.Domains, Tools: build.Tools, Providers: build.Providers}, os.Args))
}
