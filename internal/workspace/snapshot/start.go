package snapshot

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Start says where in the user's history a base was taken, so that a branch can be built there, whatever has happened since.
type Start struct {
	Format int `json:"format"`
	// Repositories has the workspace's own, if it is in one, and then each that lies within it. An outer one comes before its inner ones.
	Repositories []StartingCommit `json:"repositories"`
	// FromWorkTree says that the base was the user's work tree, and FromClone that it was a commit of a remote.
	FromWorkTree bool `json:"from_work_tree,omitempty"`
	FromClone    bool `json:"-"`
	// Head is set if the goal judges a commit of the user's. The base was then a commit too.
	Head string `json:"head,omitempty"`
}

// StartingCommit is the state of one repository. All paths start at Dir.
type StartingCommit struct {
	// Dir is a folder of the workspace. It is "." for the repository that the workspace is in.
	Dir    string `json:"dir"`
	Commit string `json:"commit"`
	// Deleted lists the commit's files that the user had deleted. The base may lack others, such as those outside a sparse checkout.
	Deleted []string `json:"deleted,omitempty"`
	// Private lists the base's files that the user keeps out of commits:
	// those that git is told to take for unchanged, and secrets that were let in.
	Private []string `json:"private,omitempty"`
}

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// ReadStart returns a workspace's start. For one that has none on record, it has only the commit that a clone found.
// Anyone on a bus can have written it, so all that will be given to git is checked.
func (s *Store) ReadStart(ctx context.Context, w contracts.Workspace) (Start, error) {
	var start Start
	var err error
	switch {
	case w.Start != "":
		start, err = blob.GetJSON[Start](ctx, s.blobs, w.Start)
	case w.Commit != "":
		start.FromClone = true
		start.Repositories = []StartingCommit{{Dir: ".", Commit: w.Commit}}
	}
	isHeadValid := start.Head == "" || commitID.MatchString(start.Head)
	for _, r := range start.Repositories {
		if !filepath.IsLocal(r.Dir) || !commitID.MatchString(r.Commit) || !isHeadValid {
			return Start{}, fmt.Errorf("the goal does not name the commit that it started from in %q", r.Dir)
		}
	}
	return start, err
}

func (s *Store) putStart(ctx context.Context, start Start) (contracts.Digest, error) {
	start.Format = contracts.Format
	return s.blobs.PutJSON(ctx, start)
}

// IsInRepositoryForm reports whether the base has files as git stores them, before line-ending rules and filters.
func (s Start) IsInRepositoryForm() bool { return s.FromClone || s.Head != "" }
