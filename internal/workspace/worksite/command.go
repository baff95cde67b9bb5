package worksite

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

const (
	maxOutput    = 1 << 20
	setupTimeout = 15 * time.Minute
	// maxBuildWords is how much of a failed build's output a draft's command is shown.
	maxBuildWords = 2000
)

var systemPath = []string{"/usr/local/bin", "/usr/bin", "/bin"}

// prepareAndRun implements domain.Site.Run.
func (s *Site) prepareAndRun(ctx context.Context, c domain.Command) (domain.Output, error) {
	warning, err := s.prepareDraft(ctx)
	if err != nil {
		return domain.Output{}, err
	}
	var out domain.Output
	if c.Scratch && !c.Setup && s.scratch != nil {
		out, err = s.runWithScratch(ctx, c)
	} else {
		out, err = s.runBesideSidecars(ctx, c, func(*sandbox.Command) {})
	}
	out.Stderr += warning
	return out, err
}

// prepareDraft lets a draft with a bad dependency or a broken build run the commands that might mend it.
// It returns what to tell whoever asked for the command.
func (s *Site) prepareDraft(ctx context.Context) (warning string, err error) {
	err = s.Prepare(ctx)
	switch {
	case errors.As(err, new(domain.Unresolved)):
		return "", nil
	case errors.As(err, new(domain.Unbuilt)), errors.As(err, new(domain.Interruption)):
		return "\npawl: the project's build failed before this command: " + clip.Middle(err.Error(), maxBuildWords) + "\n", nil
	default:
		return "", err
	}
}

// run runs a command in the sandbox. Only one of the fetch phase gets a network.
func (s *Site) run(ctx context.Context, c domain.Command) (domain.Output, error) {
	return s.runAdjusted(ctx, c, func(*sandbox.Command) {})
}

func (s *Site) runAdjusted(ctx context.Context, c domain.Command, adjust func(*sandbox.Command)) (domain.Output, error) {
	var reach *network
	if c.Setup {
		reach = s.fetchNetwork(ctx, c.RunsCode)
	}
	return s.runOn(ctx, reach, c, adjust)
}

// runOn runs a command on a network, or on none. Adjust has the last word on all but that.
func (s *Site) runOn(ctx context.Context, reach *network, c domain.Command, adjust func(*sandbox.Command)) (domain.Output, error) {
	limit := max(s.left, time.Millisecond)
	if c.Setup || s.role == settingUp {
		limit = setupTimeout
	} else {
		started := awake.Now()
		defer func() { s.left -= awake.Since(started) }()
	}
	if c.Timeout > 0 {
		limit = min(c.Timeout, limit)
	}
	stdout := clip.NewBuffer(maxOutput)
	stderr := clip.NewBuffer(maxOutput)
	command := sandbox.Command{
		Argv:         c.Argv,
		Draft:        s.Slot.Dir,
		Dir:          c.Dir,
		MountAt:      s.goal.Spec.MountAt,
		Lent:         map[string]string{},
		Unprivileged: c.Sidecars,
		Timeout:      limit.Round(time.Millisecond),
		Stdin:        c.Stdin,
		Stdout:       cmp.Or[io.Writer](c.Stdout, stdout),
		Stderr:       stderr,
	}
	s.grant(&command, c)
	adjust(&command)
	if reach != nil {
		reach.open(&command, s.Sandbox)
	}

	logEnding := s.startLogging(&command, c)
	exit, err := s.Sandbox.Run(ctx, command)
	logEnding(exit, stderr.String())
	out := domain.Output{ExitCode: exit.Code, Stdout: stdout.String(), Stderr: stderr.String()}
	if reach != nil {
		s.refusal = reach.refusal()
		if s.refusal != "" {
			out.Stderr += "\n" + s.refusal + "\n"
		}
	}
	if err != nil {
		return out, contracts.Fail(contracts.ReasonEnvironment, err)
	}
	if exit.Interrupted != "" {
		return out, domain.Interruption(exit.Interrupted)
	}
	return out, nil
}

// grant gives a command all that it may have from outside. Of two values for one variable, the later stands.
func (s *Site) grant(c *sandbox.Command, asked domain.Command) {
	operator := s.worker.Grants
	allow(c, domain.Grant{Env: passed(operator.Checks.Env), ReadOnly: slices.Concat(operator.Checks.Read, operator.Path)})
	c.Env = append(c.Env, "LANG=C.UTF-8", "EDITOR=false", "PAGER=cat", "GIT_TERMINAL_PROMPT=0", "GIT_CONFIG_NOSYSTEM=1")
	// Otherwise git could find a repository above the draft, such as one in the user's home.
	c.Env = append(c.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(s.Root))
	if s.history.Dir != "" {
		c.ReadOnly = append(c.ReadOnly, s.history.Dir)
	}
	// Where projects disagree, the first has its way.
	for _, tool := range slices.Backward(s.tools) {
		allow(c, tool.Grant)
		grantFolders(c, tool.project, asked)
	}
	if asked.Setup {
		s.grantSetup(c, asked.RunsCode)
	}
	hasCredentials := asked.Setup && !asked.RunsCode
	c.Env = append(c.Env, "PATH="+s.searchPath(hasCredentials))
	// The workspace's variables could make a downloader run its code.
	if !hasCredentials && (asked.RunsCode || s.role != settingUp) {
		env := s.goal.Spec.Rig.Env
		for _, name := range slices.Sorted(maps.Keys(env)) {
			c.Env = append(c.Env, name+"="+env[name])
		}
	}
	if asked.RunsCode {
		asked.Env = withoutPasswords(asked.Env)
	}
	allow(c, domain.Grant{Env: asked.Env, ReadOnly: asked.ReadOnly})
}

func allow(c *sandbox.Command, grant domain.Grant) {
	c.Env = append(c.Env, grant.Env...)
	c.ReadOnly = append(c.ReadOnly, grant.ReadOnly...)
	for _, loan := range grant.Loans {
		c.Lent[loan.View] = loan.Path
	}
}

// grantFolders keeps a workspace's code from writing to the store that other workspaces use.
func grantFolders(c *sandbox.Command, p domain.Project, asked domain.Command) {
	c.Writable = append(c.Writable, p.Cache, p.Scratch)
	switch {
	case !asked.Setup:
		c.ReadOnly = append(c.ReadOnly, p.Store, p.Private)
	case len(asked.Fills) > 0:
		c.ReadOnly = append(c.ReadOnly, p.Store, p.Private)
		c.Writable = append(c.Writable, asked.Fills...)
	case asked.RunsCode:
		c.ReadOnly = append(c.ReadOnly, p.Store)
		c.Writable = append(c.Writable, p.Private)
	default:
		c.Writable = append(c.Writable, p.Store, p.Private)
	}
}

// searchPath leaves out the tree's own folders for a command with credentials, since a program there would get them.
func (s *Site) searchPath(hasCredentials bool) string {
	var dirs []string
	for _, tool := range s.tools {
		for _, dir := range tool.Path {
			inTree := strings.HasPrefix(dir, s.Root+"/")
			if slices.Contains(systemPath, dir) || (hasCredentials && inTree) {
				continue
			}
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(slices.Concat(dirs, s.worker.Grants.Path, systemPath), ":")
}

// passed returns those of the named variables that this process has.
func passed(names []string) (env []string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}
