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

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// finding is one thing that pawl doctor looked at.
type finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

func found(name, detail string, err error) finding {
	if err != nil {
		return finding{Name: name, Detail: err.Error()}
	}
	return finding{Name: name, OK: true, Detail: detail}
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{Use: "doctor", Short: "Say what this machine lacks, and how to get it", Args: cobra.NoArgs})
	options := addSomeOptions(cmd, "sandbox", "model", "base-url", "config", "domain", "language", "tolerate", "check-timeout", "allow-host")
	run := cmd.Flags().Bool("run", false, "also run the workspace's checks once, and say whether its suite works under Pawl")
	cmd.RunE = action(func(ctx context.Context, _ []string) error {
		chosen, err := options.read()
		if err != nil {
			return err
		}
		findings := a.examine(ctx, chosen)
		if *run {
			findings = append(findings, a.examineSuite(ctx, chosen)...)
		}
		if slices.ContainsFunc(findings, func(f finding) bool { return !f.OK }) {
			a.code = exitEnvironment
		}
		if a.json {
			return a.printJSON(findings)
		}
		var rows [][]string
		for _, f := range findings {
			rows = append(rows, []string{map[bool]string{true: "ok", false: "FAIL"}[f.OK], f.Name, f.Detail})
		}
		return a.out.Table(rows)
	})
	return cmd
}

func (a *app) examine(ctx context.Context, chosen contracts.Options) []finding {
	s, err := a.stack()
	settings := fmt.Sprintf("state in %s, caches in %s, settings from %s", a.dirs.Home, a.dirs.Cache, cmp.Or(a.dirs.File, "flags only"))
	findings := []finding{found("settings", settings, err)}
	chosen = option.Over(chosen, s.Operator.Options)

	version, err := git.User("/").Line(ctx, "version")
	findings = append(findings, found("git", version, err), examineSandbox(ctx, sandbox.Kind(chosen.Sandbox)))
	findings = append(findings, a.examineToolchains(ctx, chosen)...)
	findings = append(findings, a.examineModel(s, chosen))
	if len(s.Operator.Policies) > 0 {
		findings = append(findings, found("policies", strings.Join(slices.Sorted(maps.Keys(s.Operator.Policies)), ", "), nil))
	}
	if len(s.Operator.MCP) > 0 {
		tools, err := a.servers.Tools(ctx)
		findings = append(findings, found("mcp", fmt.Sprint("tools offered: ", len(tools)), err))
	}
	if url := os.Getenv(busVariable); url != "" {
		conn, err := bus.Dial(url)
		findings = append(findings, found("bus", "the server at "+busVariable+" answers", err))
		conn.Close()
	}
	return findings
}

func (a *app) examineModel(s stack.Stack, chosen contracts.Options) finding {
	a.byKey(&chosen, s.Operator.Options)
	s.Local = true
	switch models, err := s.Detector(nil).Models(chosen, false); {
	case chosen.Agent != "":
		return found("model", "an outside agent is named; it was not run", err)
	case len(models) == 0:
		return found("model", "none is named, so pawl run has only its mechanical fixers. Set a provider's key, or name one with --model", err)
	default:
		return found("model", chosen.Model+" is named; it was not called", err)
	}
}

// examineToolchains counts one as missing only if the workspace needs it.
func (a *app) examineToolchains(ctx context.Context, chosen contracts.Options) (findings []finding) {
	here, _ := a.detect(ctx, chosen) // where there is nothing to check, none is needed
	for _, d := range a.catalog.Domains {
		for _, toolchain := range d.Toolchains {
			installation, err := toolchain.Locate(ctx, domain.Project{})
			if err != nil && !slices.ContainsFunc(here.Checks, func(c contracts.Check) bool { return c.Toolchain == toolchain.ID && !c.Reaching }) {
				installation.Version = "not needed here: " + err.Error()
				err = nil
			}
			findings = append(findings, found(toolchain.ID, installation.Version, err))
		}
	}
	return findings
}

func examineSandbox(ctx context.Context, want sandbox.Kind) finding {
	box, err := sandbox.Probe(ctx, want)
	detail := string(box.Kind)
	if box.Kind == sandbox.None {
		detail += ": the workspace's code runs with full access to your files"
	}
	return found("sandbox", detail, err)
}
