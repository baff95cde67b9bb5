package worksite

import (
	"context"
	"slices"

	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
)

// Masker returns what takes the secrets out of the output of commands that ran in a tree.
func (w *Worker) Masker(ctx context.Context, tree snapshot.Tree) func(string) string {
	granted := passed(slices.Concat(w.Grants.Checks.Env, w.Grants.Setup.Env, w.Grants.SetupCode.Env))
	return redact.ForCommands(granted, func(word string) bool {
		// If the tree cannot be searched, the word is masked.
		paths, _ := tree.Files(ctx).Containing(word)
		return len(paths) > 0
	})
}
