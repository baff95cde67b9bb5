package detector

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/workspace/outline"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

const maxGuidance = 32 << 10

// addBriefing gives a goal that a model or an agent will read its prompts and tools, and a first view of the workspace.
func (s *Service) addBriefing(ctx context.Context, p *Plan, files domain.Files) error {
	spec := &p.Spec
	if len(spec.Models) == 0 && spec.Options.Agent == "" {
		return nil
	}
	libraries, badPrompts := prompt.LoadOver(p.Domain.Prompts, spec.Options.Bundle)
	spec.Prompts = libraries.Files()
	spec.Notes = append(spec.Notes, libraries.Unused()...)
	spec.Guidance = guidanceOf(files)
	spec.Layout = outline.Files(files.Paths)
	spec.Commands = redact.Text(outline.Commands(spec.Checks, p.Domain.Suite))
	var badTools error
	// The model that makes a graph reads files, even where an outside agent does the work.
	readsToPlan := spec.Graph != nil && !spec.Graph.Unmeasured && len(spec.Models[contracts.Planning]) > 0
	if readsToPlan || len(spec.Models[contracts.Acting])+len(spec.Models[contracts.Escalating]) > 0 {
		spec.Tools, badTools = s.toolsOf(ctx, p.Domain)
	}
	return errors.Join(badPrompts, badTools, s.checkAgent(spec.Options))
}

func (s *Service) checkAgent(o contracts.Options) error {
	if o.Agent == "" {
		return nil
	}
	if o.MaxCost > 0 {
		return errors.New("max_cost: an outside agent's spend is unknown. Use its own limit, --max-rounds or --agent-timeout")
	}
	// On a cluster the paths are on toolexec's machine.
	if !s.Local {
		return nil
	}
	for _, name := range o.AgentPath {
		if _, err := os.Stat(name); err != nil {
			return fmt.Errorf("agent_path: %w", err)
		}
	}
	return nil
}

// toolsOf returns the tools of the build, the domain and the operator's servers, and then Pawl's own.
func (s *Service) toolsOf(ctx context.Context, d domain.Domain) (specs []contracts.ToolSpec, err error) {
	tools, err := s.Catalog.For(d).AllTools(ctx)
	for _, t := range tools {
		specs = append(specs, t.Spec())
	}
	giveUp := tool.Word(contracts.ToolGiveUp, "Stop, because the goal cannot be met honestly.",
		"reason", "what stands in the way")
	return append(specs, tool.Use(), prompt.SubmitTool(), giveUp), err
}

// guidanceOf returns the workspace's AGENTS.md.
func guidanceOf(files domain.Files) string {
	name, found := lists.Find(files.Paths, func(name string) bool { return strings.EqualFold(name, "AGENTS.md") })
	if !found {
		return ""
	}
	text := files.Text(name)
	// A link reads as its target's name.
	if files.Has(text) {
		text = files.Text(text)
	}
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	return redact.Text(clip.Middle(text, maxGuidance))
}
