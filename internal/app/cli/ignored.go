package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// ignoresOwnSettings reports whether the user's folder has a pawl.toml that is not the base's,
// because it is uncommitted, newer than the base, or ignored by git.
func ignoresOwnSettings(ctx context.Context, c *goals.Client, workspace contracts.Workspace) bool {
	own, err := os.ReadFile(filepath.Join(workspace.Path, config.WorkspaceFile))
	if err != nil {
		return false
	}
	base, err := c.Snapshots.Load(ctx, *workspace.Snapshot)
	if err != nil {
		return false
	}
	// Git may have changed the line endings on the way out.
	plain := strings.NewReplacer("\r\n", "\n", "\ufeff", "").Replace
	for _, name := range base.Paths() {
		if strings.EqualFold(name, config.WorkspaceFile) {
			return plain(base.Files(ctx).Text(name)) != plain(string(own))
		}
	}
	return true
}
