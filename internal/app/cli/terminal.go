package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// terminal puts a goal's questions to the person who ran the command.
type terminal struct {
	screen   view.Screen
	progress *view.Progress
	goals    *goals.Client
	// typed has each line of standard input, and is closed at its end. It is nil until the first question.
	typed <-chan string
}

// respond is a goals.Responder. It leaves the goal waiting unless there is a person at a terminal.
func (t *terminal) respond(ctx context.Context, r contracts.Result) (contracts.Response, error) {
	if !t.screen.Terminal() || !term.IsTerminal(int(os.Stdin.Fd())) {
		return contracts.Response{}, goals.ErrUnattended
	}
	resume := t.progress.Pause()
	defer resume()
	q := *r.Question
	if q.Kind == contracts.ApprovePlan {
		t.screen.Proposal(r)
	}
	if q.Change != nil {
		patch, err := t.goals.Snapshots.Between(ctx, q.Change[0], q.Change[1], "")
		if err != nil {
			return contracts.Response{}, err
		}
		fmt.Fprint(t.screen, view.Inert(string(patch)))
	}
	if view.AwaitsApproval(r) {
		t.screen.Review(r)
	}
	line, err := t.ask(ctx, q)
	return responseTo(q, line), err
}

// ask prints a question, and returns the next line that is typed.
func (t *terminal) ask(ctx context.Context, q contracts.Question) (string, error) {
	if t.typed == nil {
		t.typed = linesOf(os.Stdin)
	} else {
		t.dropTypedAhead()
	}
	hint := "[y/N, or Ctrl-D for later]"
	if q.Takes(contracts.Tell) {
		hint = "[your answer, or Ctrl-D for later]"
	}
	fmt.Fprintf(t.screen, "%s\n%s ", view.Inert(q.Text), hint)
	select {
	case <-ctx.Done():
		fmt.Fprintln(t.screen)
		return "", ctx.Err()
	case line, isOpen := <-t.typed:
		if !isOpen {
			fmt.Fprintln(t.screen)
			return "", goals.ErrUnattended
		}
		return line, nil
	}
}

// dropTypedAhead throws away what is left over from an earlier question, since that is no response to the next.
func (t *terminal) dropTypedAhead() {
	for {
		select {
		case _, isOpen := <-t.typed:
			if !isOpen {
				return
			}
		case <-time.After(100 * time.Millisecond):
			return
		}
	}
}

func linesOf(input io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		scanner := bufio.NewScanner(input)
		for scanner.Scan() {
			lines <- strings.TrimSpace(scanner.Text())
		}
	}()
	return lines
}

// responseTo takes anything but an answer or a yes for a rejection.
func responseTo(q contracts.Question, line string) contracts.Response {
	response := contracts.Response{Question: q.ID, Digest: q.Digest, Choice: contracts.Reject}
	switch {
	case q.Takes(contracts.Tell) && line != "":
		response.Choice = contracts.Tell
		response.Text = line
	case strings.EqualFold(line, "y") || strings.EqualFold(line, "yes"):
		response.Choice = contracts.Approve
	}
	return response
}
