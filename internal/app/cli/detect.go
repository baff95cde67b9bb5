package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// detection is what pawl detect --json prints.
type detection struct {
	Domain string `json:"domain"`
	domain.Detection
	Files  int               `json:"files"`
	Checks []contracts.Check `json:"checks"`
	Notes  []string          `json:"notes"`
}

func detectCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "detect", Short: "Say what would be checked in the workspace, and why", Args: cobra.NoArgs}
	s.addJSON(cmd)
	s.addInclude(cmd)
	options := addSomeOptions(cmd, "domain", "language", "config")
	cmd.RunE = action(func(ctx context.Context, _ []string) error {
		chosen, err := options.read()
		if err != nil {
			return err
		}
		found, err := detect(ctx, s, chosen)
		if err != nil {
			return goals.MistakenIfInvalid(err)
		}
		if s.json {
			return s.printJSON(found)
		}
		return printDetection(s.out, found)
	})
	return cmd
}

// detect asks the detector what it makes of the workspace, and starts no goal.
func detect(ctx context.Context, s *session, chosen contracts.Options) (detection, error) {
	// The checks do not depend on the model, so a fault in its settings is no reason to refuse.
	chosen.Model = contracts.NoModel
	chosen.Agent = ""
	c, err := s.openLocal(ctx)
	if err != nil {
		return detection{}, err
	}
	workspace, err := c.Capture(ctx, goals.Folders{})
	if err != nil {
		return detection{}, err
	}
	plan, err := c.Detector.Plan(ctx, contracts.Submission{Goal: "detect", Workspace: workspace, Options: chosen})
	if err != nil {
		return detection{}, err
	}
	tree, err := c.Snapshots.Load(ctx, *workspace.Snapshot)
	return detection{
		Domain:    plan.Domain.ID,
		Detection: plan.Detection,
		Files:     len(tree.Entries),
		Checks:    plan.Spec.Checks,
		Notes:     append([]string{}, plan.Spec.Notes...),
	}, err
}

func printDetection(out view.Screen, found detection) error {
	grounds := cmp.Or(strings.Join(found.Evidence, ", "), "default")
	fmt.Fprintf(out, "The domain is %s, going by %s. Files in the snapshot: %d.\n", found.Domain, view.Inert(grounds), found.Files)
	for _, note := range found.Notes {
		fmt.Fprintln(out, view.Inert(note))
	}
	fmt.Fprintln(out)
	rows := [][]string{{"CHECK", "ROLE", "FOLDER", "COMMAND"}}
	for _, check := range found.Checks {
		command := strings.TrimSpace(strings.Join(check.Command, " "))
		rows = append(rows, []string{check.ID, roleOf(check), check.Dir, strings.ReplaceAll(command, "\n", " ⏎ ")})
	}
	return out.Table(rows)
}

func roleOf(check contracts.Check) string {
	switch {
	case check.Reaching:
		return "if changed"
	case check.Required && check.Unenforced:
		return "for the fixers"
	case check.Required:
		return "required"
	default:
		return "advisory"
	}
}
