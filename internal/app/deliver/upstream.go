package deliver

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/git"
)

// Upstream is the remote's branch that a folder's own branch follows, and so the one that a pull request is merged into.
type Upstream struct {
	Remote, URL, Branch string
}

// FindUpstream returns that of the branch which a folder has checked out. A branch that follows none is taken for origin's of its name.
func FindUpstream(ctx context.Context, dir string) (Upstream, error) {
	user := git.User(dir)
	own, err := user.Line(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	if err != nil {
		return Upstream{}, errors.New("the workspace must be in a git repository, with a branch checked out")
	}
	setting := func(key, otherwise string) string {
		// Git fails only for a key that is not valid, and then the caller finds that it has no remote.
		value, _ := user.Line(ctx, "config", "--default", otherwise, "--get", key)
		return value
	}
	upstream := Upstream{
		Remote: setting("branch."+own+".remote", "origin"),
		Branch: strings.TrimPrefix(setting("branch."+own+".merge", own), "refs/heads/"),
	}
	upstream.URL = setting("remote."+upstream.Remote+".url", "")
	if upstream.URL == "" {
		return upstream, fmt.Errorf("the repository has no remote %s: add it with git remote add", upstream.Remote)
	}
	return upstream, nil
}

// CheckHas returns an error unless the upstream had a commit when it was last fetched or pushed to.
// A pull request would otherwise publish commits that the user has kept to themselves.
func (u Upstream) CheckHas(ctx context.Context, dir, commit string) error {
	if _, err := git.User(dir).Line(ctx, "merge-base", "--is-ancestor", commit, "refs/remotes/"+u.Remote+"/"+u.Branch); err != nil {
		return fmt.Errorf("%s/%s lacks %.12s, the commit that the goal starts from. Push it first", u.Remote, u.Branch, commit)
	}
	return nil
}
