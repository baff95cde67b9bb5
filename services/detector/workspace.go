package detector

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// base is the tree that a goal starts from, and what it says of itself.
type base struct {
	origin
	tree     snapshot.Tree
	settings config.Workspace
	// notes tells of what a user may not expect: settings from elsewhere, and files that were left out.
	notes []string
}

func (s *Service) needsWorkspace(submission contracts.Submission) bool {
	return intake.NeedsWorkspace(s.Catalog, s.Operator.Options, submission)
}

// openWorkspace loads a goal's base, and reads its settings.
func (s *Service) openWorkspace(ctx context.Context, submission contracts.Submission) (base, error) {
	obtained, err := s.obtain(ctx, submission)
	if err != nil {
		return base{}, err
	}
	workspace := obtained.workspace
	tree, err := s.Store.Load(ctx, *workspace.Snapshot)
	if err != nil {
		return base{}, unusable(ctx, "workspace", err)
	}
	chosenFile := cmp.Or(submission.Config, s.Operator.Options.Config)
	settings, err := readSettings(tree.Files(ctx), chosenFile)
	if err != nil {
		return base{}, invalid(err)
	}
	notes := slices.Concat(settingsNotes(workspace, chosenFile), withheldNotes(workspace.Withheld))
	return base{origin: obtained, tree: tree, settings: settings, notes: notes}, nil
}

// obtain returns a workspace that has a snapshot. A goal with no use for a workspace gets the empty tree.
func (s *Service) obtain(ctx context.Context, submission contracts.Submission) (origin, error) {
	switch {
	case !s.needsWorkspace(submission):
		empty, err := s.Store.Empty(ctx)
		return origin{workspace: contracts.Workspace{Snapshot: &empty}}, err
	case submission.Workspace.Git != "":
		cloned, err := s.clone(ctx, submission)
		return cloned, unusable(ctx, "workspace.git", err)
	default:
		return origin{workspace: submission.Workspace}, nil
	}
}

// readSettings reads the file that the operator chose, or else the base's pawl.toml.
func readSettings(files domain.Files, chosenFile string) (config.Workspace, error) {
	if chosenFile != "" {
		data, err := os.ReadFile(chosenFile)
		if err != nil {
			return config.Workspace{}, fmt.Errorf("config: %w", err)
		}
		return config.ParseWorkspace(chosenFile, data)
	}
	name, found := lists.Find(files.Paths, func(name string) bool { return strings.EqualFold(name, config.WorkspaceFile) })
	if !found {
		return config.Workspace{}, nil
	}
	data, err := files.Read(name)
	if err != nil {
		return config.Workspace{}, err
	}
	return config.ParseWorkspace(config.WorkspaceFile, data)
}

// settingsNotes says where the settings came from, if that is not where a user would look.
func settingsNotes(workspace contracts.Workspace, chosenFile string) []string {
	switch {
	case chosenFile != "":
		return []string{fmt.Sprintf("The settings are from %s, in place of the base's %s.", chosenFile, config.WorkspaceFile)}
	case workspace.IgnoredSettings:
		return []string{config.IgnoredSettings}
	default:
		return nil
	}
}

// withheldNotes tells of the files that the snapshot lacks for their secrets, since a test may fail for want of one.
func withheldNotes(withheld *contracts.Withheld) []string {
	if withheld == nil {
		return nil
	}
	names := strings.Join(withheld.Files, ", ")
	if more := withheld.Count - len(withheld.Files); more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return []string{"These untracked files usually hold secrets, and were left out: " + names + ". To let one in, name it with --include."}
}

// mountPoint returns where commands see the draft. That is the user's own path
// on a laptop, unless the draft would then cover the sandbox's own folders.
func (s *Service) mountPoint(workspace contracts.Workspace) string {
	origin := cmp.Or(workspace.Git, workspace.Path)
	if s.Local && path.IsAbs(origin) && origin != "/" && origin != "/tmp" {
		return origin
	}
	return "/workspace/" + contracts.DigestOf([]byte(origin)).Hex()[:12]
}
