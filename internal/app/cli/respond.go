package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func (a *app) respondCommands() []*cobra.Command {
	return []*cobra.Command{
		a.respondCommand(contracts.Approve, &cobra.Command{Use: "approve ID", Short: "Allow what a goal waits for, and go on with it", Args: oneID}),
		a.respondCommand(contracts.Reject, &cobra.Command{Use: `reject ID ["reason"]`, Short: "Refuse what a goal waits for, and go on with it", Args: cobra.MinimumNArgs(1)}),
		a.respondCommand(contracts.Tell, &cobra.Command{Use: `answer ID "text"`, Short: "Answer the model's question, and go on with its goal", Args: cobra.MinimumNArgs(2)}),
	}
}

func (a *app) respondCommand(choice contracts.Choice, cmd *cobra.Command) *cobra.Command {
	delivery := a.addDelivery(a.withJSON(cmd))
	digest := cmd.Flags().String("digest", "", "respond only if the question has this `digest`")
	var planFile string
	if choice == contracts.Approve {
		cmd.Flags().StringVar(&planFile, "plan-file", "", "a JSON or YAML `file` with your edit of the plan, to go ahead with instead")
	}
	cmd.RunE = a.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result) error {
		q := r.Question
		text := strings.Join(cmd.Flags().Args()[1:], " ")
		edited, err := readDocument("--plan-file", planFile)
		switch {
		case err != nil:
			return err
		case len(edited) > contracts.MaxPlanBytes:
			return usage(fmt.Errorf("--plan-file: it is over the limit of %d KiB", contracts.MaxPlanBytes>>10))
		case q == nil && r.World != nil && r.World.Proposal != nil:
			return coded(exitRefused, fmt.Errorf("goal %s replans in suggest mode, so its suggestion cannot be activated. Act on it with %s step, or start a new goal", r.ID, a.program))
		case len(text) > contracts.MaxResponse:
			return usage(fmt.Errorf("the text has %d bytes, and the limit is %d", len(text), contracts.MaxResponse))
		case q == nil:
			return coded(exitRefused, fmt.Errorf("goal %s waits for nobody to respond: it is %s", r.ID, r.Outcome))
		case !q.Takes(choice) || (edited != "" && q.Kind != contracts.ApprovePlan):
			return usage(fmt.Errorf("goal %s does not wait for that: %s show %s says what it needs", r.ID, a.program, r.ID))
		case *digest != "" && *digest != string(q.Digest):
			return coded(exitRefused, fmt.Errorf("goal %s now waits for something else: %s", r.ID, q.Text))
		case q.Expired(time.Now()):
			return coded(exitRefused, fmt.Errorf("the question expired at %s, which counts as a rejection. Go on with %s resume %s", q.Expires.Format(time.RFC3339), a.program, r.ID))
		}
		if err := a.checkDelivery(ctx, c, r.Workspace, delivery); err != nil {
			return err
		}
		return a.goOn(ctx, c, r, delivery, goals.Responding(contracts.Response{Goal: r.ID, Question: q.ID, Digest: q.Digest, Choice: choice, Text: text, Plan: edited}))
	})
	return cmd
}

// responder asks at the terminal, if there is one.
func (a *app) responder(c *goals.Client, progress *view.Progress) goals.Responder {
	return func(ctx context.Context, r contracts.Result) (response contracts.Response, err error) {
		q := *r.Question
		if !a.err.Terminal() || !term.IsTerminal(int(os.Stdin.Fd())) {
			return response, goals.ErrUnattended
		}
		defer progress.Pause()()
		if q.Kind == contracts.ApprovePlan {
			a.err.Proposal(r)
		}
		if q.Change != nil {
			patch, err := c.Snapshots.Between(ctx, q.Change[0], q.Change[1], "")
			if err != nil {
				return response, err
			}
			fmt.Fprint(a.err, view.Inert(string(patch)))
		}
		return a.ask(ctx, q)
	}
}

// typed is closed at the end of standard input.
var typed = sync.OnceValue(func() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
			lines <- strings.TrimSpace(scanner.Text())
		}
	}()
	return lines
})

func (a *app) ask(ctx context.Context, q contracts.Question) (contracts.Response, error) {
	response := contracts.Response{Question: q.ID, Digest: q.Digest, Choice: contracts.Reject}
	hint := "[y/N, or Ctrl-D for later]"
	if q.Takes(contracts.Tell) {
		hint = "[your answer, or Ctrl-D for later]"
	}
	// What is left over from an earlier question is no response to this one.
	for stale := a.asked; stale; {
		select {
		case _, stale = <-typed():
		case <-time.After(100 * time.Millisecond):
			stale = false
		}
	}
	a.asked = true
	fmt.Fprintf(a.err, "%s\n%s ", view.Inert(q.Text), hint)
	select {
	case <-ctx.Done():
		fmt.Fprintln(a.err)
		return response, ctx.Err()
	case line, open := <-typed():
		switch {
		case !open:
			fmt.Fprintln(a.err)
			return response, goals.ErrUnattended
		case q.Takes(contracts.Tell) && line != "":
			response.Choice = contracts.Tell
			response.Text = line
		case strings.EqualFold(line, "y") || strings.EqualFold(line, "yes"):
			response.Choice = contracts.Approve
		}
		return response, nil
	}
}
