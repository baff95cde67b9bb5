package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// withInclude adds the flag of the commands that take a snapshot of a folder.
func (a *app) withInclude(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringArrayVar(&a.include, "include", nil, "let this `file` of the workspace into the snapshot, though it is ignored or usually holds secrets")
	return cmd
}

// selection says which files of a workspace to take. Pawl's own folders are never among them.
func (a *app) selection(dir string, leaveOut ...string) snapshot.Selection {
	selection := snapshot.Selection{LeaveOut: append(leaveOut, a.dirs.Home, a.dirs.Cache)}
	for _, name := range a.include {
		// This fails for a path that starts at the workspace already.
		if relative, err := filepath.Rel(dir, name); err == nil {
			name = relative
		}
		selection.Include = append(selection.Include, filepath.Clean(name))
	}
	return selection
}

// capture takes a snapshot of the workspace as it stands.
func (a *app) capture(ctx context.Context, c *goals.Client, leaveOut ...string) (contracts.Workspace, error) {
	dir, err := a.folder("")
	if err != nil {
		return contracts.Workspace{}, err
	}
	workspace, err := c.Snapshots.Capture(ctx, dir, a.selection(dir, leaveOut...))
	if err != nil {
		return workspace, usage(err)
	}
	workspace.IgnoredSettings = ignoresOwnSettings(ctx, c, workspace)
	return workspace, nil
}
