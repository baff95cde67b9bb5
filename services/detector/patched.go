package detector

import (
	"context"
	"runtime"

	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// patchedTree returns the tree that a goal's patch makes, so that its checks need not wait for those of the base.
// It returns nil if they must wait. Any fault of the patch is left to toolexec, which applies it again and reports that.
func (s *Service) patchedTree(ctx context.Context, spec contracts.Spec) *contracts.Snapshot {
	if !mayMeasureEarly(spec) {
		return nil
	}
	patch, err := s.Blobs.Get(ctx, spec.Patch)
	if err != nil {
		return nil
	}
	base := *spec.Workspace.Snapshot
	tree, err := s.Store.Patched(ctx, base.Tree, patch, spec.Workspace.Prefix)
	if err != nil || tree == base.Tree {
		return nil
	}
	patched, _, err := s.Store.Seal(ctx, base, tree)
	if err != nil {
		return nil
	}
	return &patched
}

// mayMeasureEarly reports whether a goal has a patch that can run beside its base.
func mayMeasureEarly(spec contracts.Spec) bool {
	// A policy may refuse the patch, and none of its code may run before that is known.
	needsPermission := len(spec.Policies) > 0
	// Two runs of one suite would take each other's ports, unless each has a loopback of its own.
	hasOwnLoopback := runtime.GOOS == "linux" && sandbox.Kind(spec.Options.Sandbox) != sandbox.None
	return spec.Patch != "" && hasOwnLoopback && !needsPermission
}
