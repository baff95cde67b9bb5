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

	"github.com/pawl-dev/pawl/internal/sandbox"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

const (
	maxOutput    = 1 << 20
	setupTimeout = 15 * time.Minute
)

var systemPath = []string{"/usr/local/bin", "/usr/bin", "/bin"}

func (s *Site) prepareAndRun(ctx context.Context, c domain.Command) (domain.Output, error) {
	if err := s.prepareDraft(ctx); err != nil {
		return domain.Output{}, err
	}
	if c.Sidecars && len(s.goal.Spec.Rig.Sidecars) > 0 {
		return s.runWithSidecars(ctx, c)
	}
	c.Sidecars = false
	return s.run(ctx, c)
}

// prepareDraft lets a draft with a bad dependency run the commands that might mend it.
func (s *Site) prepareDraft(ctx context.Context) error {
	if err := s.Prepare(ctx); !errors.As(err, new(domain.Unresolved)) {
		return err
	}
	return nil
}

func (s *Site) run(ctx context.Context, c domain.Command, adjustments ...func(*sandbox.Command)) (domain.Output, error) {
	stdout, stderr := clip.NewBuffer(maxOutput), clip.NewBuffer(maxOutput)
	limit := max(s.left, time.Millisecond)
	if c.Setup || s.role == settingUp {
		limit = setupTimeout
	} else {
		defer func(started time.Time) { s.left -= time.Since(started) }(time.Now())
	}
	command := sandbox.Command{
		Argv: c.Argv, Draft: s.Slot.Dir, Dir: c.Dir, MountAt: s.goal.Spec.MountAt, Network: c.Setup, Unprivileged: c.Sidecars,
		Timeout: min(cmp.Or(max(c.Timeout, 0), limit), limit).Round(time.Millisecond), Stdout: cmp.Or[io.Writer](c.Stdout, stdout), Stderr: stderr, Stdin: c.Stdin,
	}
	s.grant(&command, c.Setup)
	command.Env, command.ReadOnly = append(command.Env, c.Env...), append(command.ReadOnly, c.ReadOnly...)
	for _, adjust := range adjustments {
		adjust(&command)
	}
	exit, err := s.Sandbox.Run(ctx, command)
	out := domain.Output{ExitCode: exit.Code, Stdout: stdout.String(), Stderr: stderr.String()}
	if err != nil {
		return out, contracts.Fail(contracts.ReasonEnvironment, err)
	}
	if exit.Interrupted != "" {
		return out, domain.Interruption(exit.Interrupted)
	}
	return out, nil
}

func (s *Site) grant(c *sandbox.Command, setup bool) {
	operator := s.worker.Grants
	var path []string
	grants := []domain.Grant{{ReadOnly: slices.Concat(operator.Checks.Read, operator.Path), Env: append(passed(operator.Checks.Env),
		"LANG=C.UTF-8", "EDITOR=false", "PAGER=cat", "GIT_TERMINAL_PROMPT=0", "GIT_CONFIG_NOSYSTEM=1",
		// Otherwise git could find a repository above the draft, such as one in the user's home.
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(s.Root),
	)}}
	// Where projects disagree, the first has its way.
	for _, tool := range slices.Backward(s.tools) {
		own := slices.DeleteFunc(slices.Clone(tool.Path), func(dir string) bool {
			// A program in the tree would run with set-up's network and credentials.
			return slices.Contains(systemPath, dir) || (setup && strings.HasPrefix(dir, s.Root+"/"))
		})
		path, grants = append(own, path...), append(grants, tool.Grant)
		c.Writable = append(c.Writable, tool.project.Cache, tool.project.Scratch)
		if setup {
			grants, c.Writable = append(grants, tool.SetupGrant), append(c.Writable, tool.project.Store)
		} else {
			c.ReadOnly = append(c.ReadOnly, tool.project.Store)
		}
	}
	if setup {
		grants = append(grants, networkGrant(), domain.Grant{Env: passed(operator.Setup.Env), ReadOnly: operator.Setup.Read})
	}
	c.Lent = map[string]string{}
	for _, g := range grants {
		c.Env, c.ReadOnly = append(c.Env, g.Env...), append(c.ReadOnly, g.ReadOnly...)
		for _, loan := range g.Loans {
			c.Lent[loan.View] = loan.Path
		}
	}
	c.Env = append(c.Env, "PATH="+strings.Join(slices.Concat(path, operator.Path, systemPath), ":"))
	// The workspace's variables could make a downloader run its code.
	if env := s.goal.Spec.Rig.Env; !setup && s.role != settingUp {
		for _, name := range slices.Sorted(maps.Keys(env)) {
			c.Env = append(c.Env, name+"="+env[name])
		}
	}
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

// networkGrant passes on how this machine reaches the network, and whom it trusts there.
func networkGrant() (g domain.Grant) {
	authorities := []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "CARGO_HTTP_CAINFO"}
	for _, name := range authorities {
		g.ReadOnly = append(g.ReadOnly, slices.DeleteFunc(filepath.SplitList(os.Getenv(name)), func(p string) bool { return !filepath.IsAbs(p) })...)
	}
	g.Env = passed(append(authorities, "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"))
	return g
}
