package git

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pawl-dev/pawl/internal/awake"
)

const remoteTime = 10 * time.Minute

// Fetched hands use a scratch repository that holds one commit of a remote. Git has the user's configuration, and so their credentials.
func Fetched(ctx context.Context, url, ref string, use func(ctx context.Context, repository Runner, commit string) error) error {
	ctx, cancel := awake.WithTimeout(ctx, remoteTime, fmt.Errorf("%s did not answer in %s", url, remoteTime))
	defer cancel()
	dir, err := os.MkdirTemp("", "pawl-remote-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	repository := User(dir).With("GIT_DIR=" + dir)
	if _, err := repository.Line(ctx, "init", "--bare", "--quiet", "--template="); err != nil {
		return err
	}
	// A redirect could lead off the allow-list.
	if _, err := repository.Line(ctx, "config", "http.followRedirects", "false"); err != nil {
		return err
	}
	_, err = backoff.Retry(ctx, func() (string, error) { return repository.fetch(ctx, url, ref, 1) }, backoff.WithMaxTries(3))
	if err != nil {
		return err
	}
	commit, err := repository.Line(ctx, "rev-parse", "--verify", "FETCH_HEAD^{commit}")
	if err != nil {
		return err
	}
	return use(ctx, repository, commit)
}

func (r Runner) fetch(ctx context.Context, url, ref string, depth int) (string, error) {
	depthFlag := fmt.Sprint("--depth=", depth)
	return r.Line(ctx, "fetch", "--quiet", depthFlag, "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--", url, ref)
}

// versionLike matches the tags that could be a version, as the build tools that read tags require.
const versionLike = "*[0-9]*"

// NearestTag returns the nearest tag that a commit descends from and that could be a version, or "".
func (r Runner) NearestTag(ctx context.Context, commit string) string {
	// Git fails if there is none.
	tag, _ := r.Line(ctx, "describe", "--tags", "--abbrev=0", "--match="+versionLike, commit)
	return tag
}

// NearestRemoteTag is NearestTag for a repository from Fetched. It fetches history
// only until it meets a tag, and gives up after a few thousand commits or at any fault.
func (r Runner) NearestRemoteTag(ctx context.Context, url, commit string) string {
	listed, _ := r.Line(ctx, "ls-remote", "--tags", "--", url, versionLike)
	tags := map[string]string{}
	for line := range strings.Lines(listed) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\trefs/tags/")
		// An annotated tag has a second line, for the commit that it names.
		tags[id] = strings.TrimSuffix(name, "^{}")
	}
	if len(tags) == 0 || tags[commit] != "" {
		return tags[commit]
	}
	for _, depth := range []int{50, 500, 5000} {
		if _, err := r.fetch(ctx, url, commit, depth); err != nil {
			return ""
		}
		ancestors, _ := r.Line(ctx, "rev-list", commit)
		for _, ancestor := range strings.Fields(ancestors) {
			if tags[ancestor] != "" {
				return tags[ancestor]
			}
		}
	}
	return ""
}
