// Package git runs the git program, either as the user has set it up or with all of their configuration turned off.
//
//	git.User(dir)        for the user's repository and remotes, with their credentials and ignore rules
//	git.Private(gitDir)  for Pawl's own stores, which must behave the same on every machine
//
// A Runner is a value. In, Index and With each return one that is set up a little further.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Runner runs git in one place.
type Runner struct {
	dir string
	env []string
}

// redirecting lists the variables that would point git at some other repository, as they do inside a hook.
var redirecting = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_NAMESPACE",
}

// User runs git in a folder of the user's, with their configuration.
func User(dir string) Runner {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirecting, name)
	})
	return Runner{dir: dir, env: append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")}
}

// Private runs git on one of Pawl's own repositories, with no outside configuration.
func Private(gitDir string) Runner {
	return Runner{dir: gitDir, env: []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_DIR=" + gitDir,
		"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
	}}
}

// With returns a runner with more variables.
func (r Runner) With(env ...string) Runner { return Runner{dir: r.dir, env: slices.Concat(r.env, env)} }

// Identified returns a runner that commits as Pawl, unless git has a name to commit under.
func (r Runner) Identified(ctx context.Context) Runner {
	if _, err := r.Line(ctx, "var", "GIT_COMMITTER_IDENT"); err == nil {
		return r
	}
	return r.With("GIT_AUTHOR_NAME=Pawl", "GIT_AUTHOR_EMAIL=pawl@localhost", "GIT_COMMITTER_NAME=Pawl", "GIT_COMMITTER_EMAIL=pawl@localhost")
}

// In returns a runner on a work tree.
func (r Runner) In(workTree string) Runner {
	r.dir = workTree
	return r.With("GIT_WORK_TREE=" + workTree)
}

// Index returns a runner on an index file.
func (r Runner) Index(path string) Runner { return r.With("GIT_INDEX_FILE=" + path) }

// Error is a git command that ran and failed.
type Error struct{ Command, Said string }

func (e *Error) Error() string { return "git " + e.Command + ": " + e.Said }

// Stream runs git between a reader and a writer, either of which may be nil.
func (r Runner) Stream(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
	// A repository's configuration can name a monitor program, which git would run.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir = r.dir
	cmd.Env = r.env
	cmd.Stdin = in
	cmd.Stdout = out
	cmd.Stderr = &stderr
	cmd.SysProcAttr = dieWithParent()
	// A transport's helper can outlive git, and hold its output open.
	cmd.WaitDelay = 10 * time.Second
	err := cmd.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("git is not on the PATH: install git")
	case stderr.Len() > 0:
		return &Error{Command: args[0], Said: strings.TrimSpace(stderr.String())}
	default:
		return fmt.Errorf("git %s: %w", args[0], err)
	}
}

// Run returns what git prints.
func (r Runner) Run(ctx context.Context, in io.Reader, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := r.Stream(ctx, in, &out, args...)
	return out.Bytes(), err
}

// Line returns the one line that git prints.
func (r Runner) Line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, nil, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Fields returns the records that git prints under -z.
func (r Runner) Fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, nil, args...)
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), err
}

// Records returns input for a command that is given -z.
func Records(records []string) io.Reader {
	var in bytes.Buffer
	for _, record := range records {
		in.WriteString(record + "\x00")
	}
	return &in
}
