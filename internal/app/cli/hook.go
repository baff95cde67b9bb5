package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/hook"
	"github.com/pawl-dev/pawl/internal/config/option"
)

func hookCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook AGENT",
		Short: "Keep a coding agent from calling itself done while it has broken or weakened a test",
		Long: `Answers one event of a coding agent, which it reads as JSON on standard input. The agent runs this itself,
once pawl hook install has put it in the project's settings. AGENT is one of ` + strings.Join(hook.Names(), ", ") + ".",
		Example: "  pawl hook install claude",
		Args:    oneAgent,
	}
	cmd.AddCommand(hookInstallCommand(s), hookUninstallCommand(s))
	s.addInclude(cmd)
	wait := cmd.Flags().Duration("wait", 0, "how long to wait for a verdict (default: nearly all of the hook's time limit)")
	options := addOptions(cmd, option.Judging)
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		// The arguments have been checked.
		agent, _ := hook.Named(args[0])
		answer := answerEvent(ctx, s, hook.Hook{Agent: agent, Called: time.Now(), Wait: *wait, Launch: s.launch}, options)
		s.notify(answer.Tell)
		return json.NewEncoder(s.out).Encode(agent.Reply(answer))
	})
	return cmd
}

func oneAgent(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one agent: %s", strings.Join(hook.Names(), ", "))
	}
	_, err := hook.Named(args[0])
	return err
}

// answerEvent turns every fault into an answer, since an agent would take some exit codes for a block.
func answerEvent(ctx context.Context, s *session, h hook.Hook, options *optionFlags) hook.Answer {
	event, err := hook.ReadEvent(os.Stdin)
	if err != nil {
		return hook.Failed(err)
	}
	h.Options, err = options.read()
	if err != nil {
		return hook.Failed(err)
	}
	c, err := s.openLocal(ctx)
	if err != nil {
		return hook.Failed(err)
	}
	h.Goals = c.Client
	return h.Answer(ctx, event)
}

// launch runs a local goal in a process that has a session of its own and none of this one's files.
// So an agent neither waits for that process nor kills it with the hook.
func (s *session) launch(id string) (ended <-chan struct{}, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.Background(), self, "resume", id)
	cmd.Args[0] = s.program
	for _, dir := range s.domainDirs {
		cmd.Args = append(cmd.Args, "--domain-dir", dir)
	}
	cmd.Env = append(os.Environ(), busVariable+"=")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		// The goal's result says more than the exit code.
		_ = cmd.Wait()
		close(done)
	}()
	return done, nil
}

func hookInstallCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "install AGENT", Short: "Add the hook to the project's settings for an agent", Args: oneAgent}
	cmd.RunE = s.onAgentSettings(func(agent hook.Agent, folder string) error {
		program, err := hook.Program()
		if err != nil {
			return err
		}
		isChanged, err := agent.Install(folder, program)
		if err != nil {
			return goals.Mistaken(err)
		}
		if !isChanged {
			fmt.Fprintf(s.out, "The hook is in %s already.\n", agent.Settings)
			return nil
		}
		fmt.Fprintf(s.out, "Added the hook to %s. %s\n", agent.Settings, agent.FirstUse)
		if filepath.IsAbs(program) {
			fmt.Fprintf(s.out, "It runs %s, which is not on your PATH. Put it there before you share that file.\n", program)
		}
		fmt.Fprintf(s.out, "To see whether this project's tests run under Pawl: %s doctor --run\n", s.program)
		return nil
	})
	return cmd
}

func hookUninstallCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "uninstall AGENT", Short: "Take the hook out of the project's settings for an agent", Args: oneAgent}
	cmd.RunE = s.onAgentSettings(func(agent hook.Agent, folder string) error {
		isChanged, err := agent.Uninstall(folder)
		switch {
		case err != nil:
			return goals.Mistaken(err)
		case isChanged:
			fmt.Fprintf(s.out, "Took the hook out of %s.\n", agent.Settings)
		default:
			fmt.Fprintf(s.out, "The hook is not in %s.\n", agent.Settings)
		}
		return nil
	})
	return cmd
}

// onAgentSettings makes a command of a function of the agent that its argument names, and of the workspace.
func (s *session) onAgentSettings(do func(agent hook.Agent, folder string) error) runner {
	return action(func(_ context.Context, args []string) error {
		// The arguments have been checked.
		agent, _ := hook.Named(args[0])
		folder, err := goals.RealFolder(cmp.Or(s.user.Folder, "."))
		if err != nil {
			return err
		}
		return do(agent, folder)
	})
}

// examineHooks says which agents have the hook in this workspace, and whether they have run it.
func examineHooks(ctx context.Context, s *session, home string) (found []diagnosis) {
	here, err := goals.RealFolder(cmp.Or(s.user.Folder, "."))
	if err != nil {
		return nil
	}
	folders := hook.FoldersAround(ctx, here)
	for _, agent := range hook.Agents() {
		for _, folder := range folders {
			isThere, err := agent.Inspect(folder)
			if isThere {
				found = append(found, examineHook(s, agent, home, folder, err))
				break
			}
		}
	}
	if len(found) == 0 {
		return []diagnosis{diagnose("hook", "none is installed here. To gate a coding agent, run "+s.program+" hook install AGENT", nil)}
	}
	return found
}

func examineHook(s *session, agent hook.Agent, home, folder string, fault error) diagnosis {
	place := fmt.Sprintf("the hook for %s is in %s", agent.Title, agent.Settings)
	if fault != nil {
		return diagnose("hook", "", fmt.Errorf("%s, but %w. Mend that, or run %s hook install %s", place, fault, s.program, agent.Name))
	}
	run, hasRun := agent.LastRun(home, folder)
	if !hasRun {
		return diagnose("hook", place+", and has not run yet. "+agent.FirstUse, nil)
	}
	detail := place + ", and last ran at " + run.Time.Local().Format(time.DateTime)
	if run.Told != "" {
		detail += ". It said: " + run.Told
	}
	return diagnose("hook", detail, nil)
}
