package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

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

func (a *app) detectCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{Use: "detect", Short: "Say what would be checked in the workspace, and why", Args: cobra.NoArgs})
	options := addSomeOptions(cmd, "domain", "language", "config")
	cmd.RunE = action(func(ctx context.Context, _ []string) error {
		chosen, err := options.read()
		if err != nil {
			return err
		}
		found, err := a.detect(ctx, chosen)
		if refusal, refused := errors.AsType[*contracts.Failure](err); refused && refusal.Reason == contracts.ReasonInvalidGoal {
			return usage(err)
		}
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(found)
		}
		return a.printDetection(found)
	})
	return cmd
}

func (a *app) detect(ctx context.Context, chosen contracts.Options) (found detection, err error) {
	// The checks do not depend on the model, so a fault in its settings is no reason to refuse.
	chosen.Model = contracts.NoModel
	chosen.Agent = ""
	c, err := a.local(ctx)
	if err != nil {
		return found, err
	}
	workspace, err := a.capture(ctx, c)
	if err != nil {
		return found, err
	}
	plan, err := c.Detector(c.Snapshots).Plan(ctx, contracts.Submission{Goal: "detect", Workspace: workspace, Options: chosen})
	if err != nil {
		return found, err
	}
	tree, err := c.Snapshots.Load(ctx, *workspace.Snapshot)
	return detection{
		Domain: plan.Domain.ID, Detection: plan.Detection, Files: len(tree.Entries),
		Checks: plan.Spec.Checks, Notes: append([]string{}, plan.Spec.Notes...),
	}, err
}

func (a *app) printDetection(found detection) error {
	fmt.Fprintf(a.out, "The domain is %s, going by %s. Files in the snapshot: %d.\n", found.Domain, view.Inert(cmp.Or(strings.Join(found.Evidence, ", "), "default")), found.Files)
	for _, note := range found.Notes {
		fmt.Fprintln(a.out, view.Inert(note))
	}
	fmt.Fprintln(a.out)
	rows := [][]string{{"CHECK", "ROLE", "FOLDER", "COMMAND"}}
	for _, check := range found.Checks {
		role := "advisory"
		switch {
		case check.Reaching:
			role = "if changed"
		case check.Required && check.Unenforced:
			role = "for the fixers"
		case check.Required:
			role = "required"
		}
		rows = append(rows, []string{check.ID, role, check.Dir, strings.ReplaceAll(strings.TrimSpace(strings.Join(check.Command, " ")), "\n", " ⏎ ")})
	}
	return a.out.Table(rows)
}
