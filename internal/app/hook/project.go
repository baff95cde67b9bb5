package hook

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// projectOf returns the folder that an event is about. An agent moves between folders, so that need not be the one that it is in.
func (h Hook) projectOf(ctx context.Context, event Event) (string, error) {
	if h.Goals.User.Folder != "" {
		return goals.RealFolder(h.Goals.User.Folder)
	}
	here, err := goals.RealFolder(cmp.Or(event.Folder, "."))
	if err != nil {
		return "", err
	}
	candidates := FoldersAround(ctx, here)
	hasSession := func(folder string) bool { return recordsOf(h.Goals.Dirs.Home, folder).has(event.Session) }
	if folder, found := lists.Find(candidates, hasSession); found {
		return folder, nil
	}
	if folder, found := lists.Find(candidates, h.Agent.isInstalledIn); found {
		return folder, nil
	}
	return cmp.Or(topOf(ctx, here), here), nil
}

// FoldersAround returns a folder and those that hold it, as far as the top of its repository if it is in one.
func FoldersAround(ctx context.Context, folder string) []string {
	top := topOf(ctx, folder)
	folders := []string{folder}
	for folder != top && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}

// topOf returns the top of the repository that a folder is in, or "". For a submodule, that is the outermost repository's.
func topOf(ctx context.Context, folder string) string {
	// Git fails outside a repository, and prints nothing outside a submodule.
	outer, _ := git.User(folder).Line(ctx, "rev-parse", "--show-superproject-working-tree")
	if outer != "" {
		return topOf(ctx, outer)
	}
	top, _ := git.User(folder).Line(ctx, "rev-parse", "--show-toplevel")
	return top
}
