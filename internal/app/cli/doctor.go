package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// diagnosis is one thing that pawl doctor looked at.
type diagnosis struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// diagnose returns a failure if there is an error, and otherwise the detail.
func diagnose(name, detail string, err error) diagnosis {
	if err != nil {
		return diagnosis{Name: name, Detail: err.Error()}
	}
	return diagnosis{Name: name, OK: true, Detail: detail}
}

func doctorCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Say what this machine lacks, and how to get it", Args: cobra.NoArgs}
	s.addJSON(cmd)
	s.addInclude(cmd)
	runsSuite := cmd.Flags().Bool("run", false, "also run the workspace's checks once, and say whether its suite works under Pawl")
	options := addSomeOptions(cmd, "sandbox", "model", "base-url", "config", "domain", "language", "tolerate", "check-timeout", "allow-host")
	cmd.RunE = action(func(ctx context.Context, _ []string) error {
		chosen, err := options.read()
		if err != nil {
			return err
		}
		found := examineMachine(ctx, s, chosen)
		if *runsSuite {
			found = append(found, examineSuite(ctx, s, chosen)...)
		}
		var rows [][]string
		for _, d := range found {
			if !d.OK {
				s.code = exitEnvironment
			}
			lines := strings.Split(d.Detail, "\n")
			rows = append(rows, []string{okOrFail(d.OK), d.Name, lines[0]})
			for _, line := range lines[1:] {
				rows = append(rows, []string{"", "", line})
			}
		}
		if s.json {
			return s.printJSON(found)
		}
		return s.out.Table(rows)
	})
	return cmd
}

func okOrFail(ok bool) string {
	if ok {
		return "ok"
	}
	return "FAIL"
}

func examineMachine(ctx context.Context, s *session, chosen contracts.Options) []diagnosis {
	loaded, err := s.stack()
	dirs := loaded.Dirs
	places := fmt.Sprintf("state in %s, caches in %s, settings from %s", dirs.Home, dirs.Cache, cmp.Or(dirs.File, "flags only"))
	found := []diagnosis{diagnose("settings", places, err)}
	chosen = option.Over(chosen, loaded.Operator.Options)

	version, err := git.User("/").Line(ctx, "version")
	found = append(found, diagnose("git", version, err), examineSandbox(ctx, sandbox.Kind(chosen.Sandbox)))
	// Where nothing is detected, no toolchain is needed.
	here, _ := detect(ctx, s, chosen)
	found = append(found, examineToolchains(ctx, loaded.Catalog, here.Checks)...)
	s.notify(goals.ChooseModel(loaded.Catalog, &chosen, loaded.Operator.Options))
	found = append(found, examineModel(loaded, chosen))
	found = append(found, examineHooks(ctx, s, dirs.Home)...)

	if policies := loaded.Operator.Policies; len(policies) > 0 {
		found = append(found, diagnose("policies", strings.Join(slices.Sorted(maps.Keys(policies)), ", "), nil))
	}
	if len(loaded.Operator.MCP) > 0 {
		tools, err := loaded.Catalog.Served(ctx)
		found = append(found, diagnose("mcp", fmt.Sprint("tools offered: ", len(tools)), err))
	}
	if url := os.Getenv(busVariable); url != "" {
		conn, err := bus.Dial(url)
		found = append(found, diagnose("bus", "the server at "+busVariable+" answers", err))
		conn.Close()
	}
	return found
}

func examineSandbox(ctx context.Context, want sandbox.Kind) diagnosis {
	box, err := sandbox.Probe(ctx, want)
	detail := string(box.Kind)
	if box.Kind == sandbox.None {
		detail += ": the workspace's code runs with full access to your files"
	}
	return diagnose("sandbox", detail, err)
}

// examineToolchains counts one as missing only if the workspace's checks need it.
func examineToolchains(ctx context.Context, c catalog.Catalog, checks []contracts.Check) (found []diagnosis) {
	for _, d := range c.Domains {
		for _, toolchain := range d.Toolchains {
			isNeeded := slices.ContainsFunc(checks, func(c contracts.Check) bool { return c.Toolchain == toolchain.ID && !c.Reaching })
			installation, err := toolchain.Locate(ctx, domain.Project{})
			if err != nil && !isNeeded {
				found = append(found, diagnose(toolchain.ID, "not needed here: "+err.Error(), nil))
				continue
			}
			found = append(found, diagnose(toolchain.ID, installation.Version, err))
		}
	}
	return found
}

func examineModel(s stack.Stack, chosen contracts.Options) diagnosis {
	s.Local = true
	models, err := s.Detector(nil).Models(chosen, false)
	switch {
	case chosen.Agent != "":
		return diagnose("model", "an outside agent is named; it was not run", err)
	case len(models) == 0:
		const none = "none is named, so pawl run has only its mechanical fixers. Set a provider's key, or name one with --model"
		return diagnose("model", none, err)
	default:
		return diagnose("model", chosen.Model+" is named; it was not called", err)
	}
}
