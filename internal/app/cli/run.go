package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func runCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   `run [flags] "goal"`,
		Short: "Work towards a goal in a sandboxed copy of the workspace",
		Example: `  pawl run "make the checks pass"
  pawl run --model openai-compatible/NAME --base-url http://localhost:11434/v1 "fix the rounding in Total"`,
	}
	s.addInclude(cmd)
	measure := addMeasure(cmd)
	material := addMaterial(cmd)
	ending := addEnding(s, cmd)
	options := addOptions(cmd, option.Working)
	cmd.RunE = s.connected(func(ctx context.Context, c *goals.Client, args []string) (err error) {
		submission := contracts.Submission{Goal: strings.Join(args, " "), Accept: measure.accept}
		if err := intake.CheckGoal(submission.Goal); err != nil {
			return goals.Mistaken(err)
		}
		submission.Options, err = options.read()
		if err != nil {
			return err
		}
		s.notify(c.ChooseModel(&submission.Options))
		if err := c.Attach(ctx, &submission, goals.Folders{HeldOut: measure.hidden}); err != nil {
			return err
		}
		if err := material.addTo(&submission); err != nil {
			return goals.Mistaken(err)
		}
		return ending.start(ctx, c, submission)
	})
	return cmd
}

// measure holds the flags that tie a goal to what the user meant.
type measure struct {
	accept []string
	hidden string
}

func addMeasure(cmd *cobra.Command) *measure {
	m := new(measure)
	cmd.Flags().StringArrayVar(&m.accept, "accept", nil, "a shell `command` that fails now and must pass afterwards")
	cmd.Flags().StringVar(&m.hidden, "hidden", "", "a `folder` of tests that are laid over the tree, and that the model never sees")
	putInGroup(cmd, string(option.Checks), "accept", "hidden")
	return m
}

// material holds the flags that name what a goal is planned from, beside its own text.
type material struct {
	sources     []string
	input, plan string
}

func addMaterial(cmd *cobra.Command) *material {
	m := new(material)
	cmd.Flags().StringArrayVar(&m.sources, "source", nil, "a text or Markdown `file` that the goal rests on, and that a plan may quote")
	cmd.Flags().StringVar(&m.input, "input", "", "a JSON or YAML `file` of settings for the domain")
	cmd.Flags().StringVar(&m.plan, "plan-file", "", "a JSON or YAML `file` with a plan of your own, in place of the model's")
	putInGroup(cmd, string(option.Plans), "source", "input", "plan-file")
	return m
}

// addTo leaves in place what a continued goal has, unless a flag gives another.
func (m *material) addTo(submission *contracts.Submission) error {
	for _, name := range m.sources {
		text, err := readText(name)
		if err != nil {
			return fmt.Errorf("--source: %w", err)
		}
		submission.Sources = append(submission.Sources, contracts.Source{Name: filepath.Base(name), Text: string(text)})
	}
	input, err := readDocument("--input", m.input)
	if err != nil {
		return err
	}
	submission.Input = cmp.Or(input, submission.Input)
	plan, err := readDocument("--plan-file", m.plan)
	submission.PlanFile = cmp.Or(plan, submission.PlanFile)
	return err
}
