package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// ending holds the flags of a command that sees a goal through: how long to stay, and what becomes of the patch.
type ending struct {
	*session
	patchFile, branch         string
	apply, requireProof, stay bool
	opensPullRequest          bool
	// isReport says that the command has done its job if the goal is left waiting.
	isReport bool
}

func addEnding(s *session, cmd *cobra.Command) *ending {
	e := &ending{session: s}
	s.addFormats(cmd)
	cmd.Flags().StringVar(&e.patchFile, "out", "", "also write the patch to this `file`")
	cmd.Flags().BoolVar(&e.apply, "apply", false, "write a result that exits 0 into the workspace")
	cmd.Flags().StringVar(&e.branch, "branch", "",
		"commit a result that exits 0 to a new branch of this `name`. With --pr, that is the remote's")
	cmd.Flags().BoolVar(&e.opensPullRequest, "pr", false,
		"push a result that exits 0, and open a pull request on GitHub. One that needs approval opens as a draft")
	cmd.Flags().BoolVar(&e.requireProof, "require-proof", false, "exit 0 only if the outcome is verified")
	cmd.Flags().BoolVar(&e.stay, "stay", false, "keep running while the goal waits for people, events or timers")
	putInGroup(cmd, resultGroup, "json", "format", "out", "apply", "branch", "pr", "require-proof", "stay")
	return e
}

// start refuses what it can before a goal exists, and then sees the goal through.
func (e *ending) start(ctx context.Context, c *goals.Client, submission contracts.Submission) error {
	if err := e.checkDelivery(ctx, c, submission.Workspace); err != nil {
		return err
	}
	// A goal can end before it has notes, and this may be why.
	if submission.Workspace.IgnoredSettings && submission.Config == "" && c.Operator.Config == "" {
		e.notify(config.IgnoredSettings)
	}
	id, err := c.Start(ctx, submission)
	if err != nil {
		return err
	}
	return e.attend(ctx, c, contracts.Result{ID: id}, nil)
}

// goOn takes up a goal that is open, gives it any news, and sees it through.
func (e *ending) goOn(ctx context.Context, c *goals.Client, r contracts.Result, news *goals.News) error {
	if err := c.MayGoOn(ctx, r, news); err != nil {
		return err
	}
	return e.attend(ctx, c, r, news)
}

// attend shows a goal's progress, and puts its questions at the terminal, until it ends or is left waiting.
func (e *ending) attend(ctx context.Context, c *goals.Client, r contracts.Result, news *goals.News) error {
	progress := view.NewProgress(e.err, r.ID)
	if r.World != nil && r.Outcome == contracts.Waiting {
		// A plan is taken up many times, and its story is not told again each time.
		progress.SkipTo(r.Head)
	}
	person := &terminal{screen: e.err, progress: progress, goals: c}
	stop := context.AfterFunc(ctx, func() { progress.Say("Cancelling. Interrupt again to leave at once.") })
	result, err := c.Attend(ctx, r.ID, goals.Attention{Observe: progress.Observe, Respond: person.respond, News: news, Stay: e.stay})
	stop()
	progress.Close()
	if err != nil {
		return c.Kept(r.ID, err)
	}
	if !e.json {
		fmt.Fprintln(e.err)
	}
	return e.finish(context.WithoutCancel(ctx), c, result)
}

// finish delivers the patch and prints the result. It prints that even if the patch cannot be delivered.
func (e *ending) finish(ctx context.Context, c *goals.Client, r contracts.Result) error {
	e.code = goals.ExitCode(r, e.requireProof)
	if e.isReport && r.Outcome == contracts.Waiting {
		e.code = 0
	}
	details, undelivered := e.deliver(ctx, c, r)
	if pushed := e.propose(ctx, c, r); pushed != nil {
		r.Pushed = pushed
		e.code = goals.ExitCode(r, e.requireProof)
	}
	if err := e.printResult(ctx, c, r, details); err != nil {
		return err
	}
	return withExit(undelivered, max(e.code, exitRefused))
}
