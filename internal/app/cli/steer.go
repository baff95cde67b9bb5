package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func resumeCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "resume ID", Short: "Go on with a goal that was interrupted, or follow one that is running", Args: oneID}
	ending := addEnding(s, cmd)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
		if isUnknown && slices.ContainsFunc(option.Table, func(row option.Option) bool { return row.Name == unknown.GetSpecifiedName() }) {
			return fmt.Errorf("%w. A goal keeps its settings. Once it has ended, %s continue ID takes new ones", err, s.program)
		}
		return err
	})
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, _ []string) error {
		if err := ending.checkDelivery(ctx, c, r.Workspace); err != nil {
			return err
		}
		if !r.Ended.IsZero() {
			return ending.finish(ctx, c, r)
		}
		return ending.goOn(ctx, c, r, nil)
	})
	return cmd
}

func cancelCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "cancel ID", Short: "End a goal, and keep its checkpoint", Args: oneID}
	s.addJSON(cmd)
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, _ []string) (err error) {
		if r.Ended.IsZero() {
			r, err = c.Cancel(ctx, r.ID)
		}
		if err != nil {
			return err
		}
		if r.Outcome != contracts.Cancelled {
			return goals.AlreadyEnded(r)
		}
		return s.printResult(ctx, c, r, view.Report{})
	})
	return cmd
}

func approveCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Allow what a goal waits for, or accept the changes to tests that it ended with",
		Args:  oneID,
	}
	return withReply(s, cmd, contracts.Approve)
}

func rejectCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: `reject ID ["reason"]`, Short: "Refuse what a goal waits for, and go on with it", Args: cobra.MinimumNArgs(1)}
	return withReply(s, cmd, contracts.Reject)
}

func answerCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: `answer ID "text"`, Short: "Answer the model's question, and go on with its goal", Args: cobra.MinimumNArgs(2)}
	return withReply(s, cmd, contracts.Tell)
}

// withReply has a command make one choice on a goal's question.
func withReply(s *session, cmd *cobra.Command, choice contracts.Choice) *cobra.Command {
	reply := goals.Reply{Choice: choice}
	cmd.Flags().StringVar((*string)(&reply.Digest), "digest", "", "go on only if the question, or the approval, has this `digest`")
	var planFile string
	if choice == contracts.Approve {
		cmd.Flags().StringVar(&planFile, "plan-file", "", "a JSON or YAML `file` with your edit of the plan, to go ahead with instead")
	}
	ending := addEnding(s, cmd)
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, words []string) (err error) {
		reply.Text = strings.Join(words, " ")
		reply.Plan, err = readDocument("--plan-file", planFile)
		if err != nil {
			return err
		}
		if choice == contracts.Approve && r.CanBeApproved() {
			return ending.approveTests(ctx, c, r, reply)
		}
		news, err := c.Answering(r, reply)
		if err != nil {
			return err
		}
		if err := ending.checkDelivery(ctx, c, r.Workspace); err != nil {
			return err
		}
		return ending.goOn(ctx, c, r, news)
	})
	return cmd
}

// approveTests accepts the changes to tests that a goal ended with, and sees the new goal through.
func (e *ending) approveTests(ctx context.Context, c *goals.Client, r contracts.Result, reply goals.Reply) error {
	if reply.Plan != "" {
		return goals.Mistaken(fmt.Errorf("--plan-file: goal %s has changes to tests to approve, and no plan", r.ID))
	}
	submission, err := c.Approving(ctx, r, string(reply.Digest))
	if err != nil {
		return err
	}
	return e.start(ctx, c, submission)
}
