package worksite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/workspace/egress"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// agentHistories holds gitignore patterns for what agents keep beside the code. Unless they are tracked, no draft has them.
var agentHistories = []string{
	".aider*", "*.traj.json",
	"/.claude/", "/.codex/", "/.gemini/", "/.crush/", "/.goose/", "/.opencode/", "/.openhands/", "/.cursor/", "/.qwen/",
}

// agentScript starts an agent. Agents expect a clean tree, so it first commits the draft to the disposable repository.
const agentScript = `exec 2>&1; cat > "$PAWL_PROMPT_FILE"
git add --all && git commit --quiet --allow-empty --no-verify --no-gpg-sign --message=Draft || exit
exec sh -c "$1" < "$PAWL_PROMPT_FILE"`

// RunAgent runs the goal's outside agent. It can reach its provider, and has a home that lasts as long as the workspace's caches.
func (s *Site) RunAgent(ctx context.Context, goal, prompt string, providers []provider.Provider) (domain.Output, error) {
	options := s.goal.Spec.Options
	home := filepath.Join(s.home(), "agents", goal)
	_, unprepared := s.prepareDraft(ctx)
	if err := errors.Join(os.MkdirAll(home, 0o700), unprepared); err != nil {
		return domain.Output{}, err
	}
	s.left = time.Duration(options.AgentTimeout)
	s.Slot.Litter = agentHistories

	granted := s.AgentVariables()
	authorities := authorityGrant()
	reach := s.newNetwork(agentHosts(options, granted, providers))
	reach.ownListeners = true
	files := []string{"PAWL_PROMPT_FILE=$TMPDIR/prompt.md", "PAWL_SUBMIT_FILE=" + filepath.Join(s.Root, SubmitFile)}
	command := domain.Command{
		Argv:     []string{"sh", "-c", agentScript, "sh", options.Agent},
		Env:      slices.Concat(files, authorities.Env, granted),
		Stdin:    strings.NewReader(prompt),
		ReadOnly: slices.Concat(options.AgentPath, authorities.ReadOnly),
	}
	out, err := s.runOn(ctx, reach, command, func(c *sandbox.Command) {
		c.Home = home
		// Programs are looked for in the granted folders last, so that the project's toolchains come first.
		search := s.searchPath(false)
		for _, dir := range options.AgentPath {
			search += ":" + filepath.Join(dir, "bin") + ":" + dir
		}
		c.Env = append(c.Env, "PATH="+search)
	})
	out.Stdout = redact.Values(out.Stdout, granted)
	return out, err
}

// providerOfAgent names the provider of each agent whose variables start with the agent's own name.
var providerOfAgent = map[string]string{"CODEX": "OPENAI", "CLAUDE": "ANTHROPIC"}

// addressVariable matches a variable that a shell command sets to a web address, as in OPENAI_BASE_URL=http://localhost:8000/v1.
var addressVariable = regexp.MustCompile(`\b[A-Z0-9_]+_(?:URL|BASE|HOST|ENDPOINT)=\S+`)

// agentHosts returns those of the providers whose variables an agent is granted, and the servers that it is told to use.
func agentHosts(options contracts.Options, granted []string, providers []provider.Provider) []egress.Host {
	addresses := slices.Concat(granted, addressVariable.FindAllString(options.Agent, -1), []string{options.BaseURL})
	for _, variable := range granted {
		name, _, _ := strings.Cut(variable, "=")
		family, _, _ := strings.Cut(name, "_")
		for _, p := range providers {
			isNamed := strings.EqualFold(p.Name, family) || strings.EqualFold(p.Name, providerOfAgent[family])
			if isNamed || slices.Contains(p.KeyVariables, name) {
				addresses = append(addresses, p.BaseURL)
			}
		}
	}
	return egress.HostsIn(strings.Join(addresses, "\n"))
}
