package dashboard

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

const (
	turnsPerPage = 25
	// maxShownBytes is how much a page shows of one output or one argument. A longer one loses its middle.
	maxShownBytes = 48 << 10
)

type turnsPage struct {
	entry
	Turns []*turn
	Total int
	// Page counts from 1. Earlier and Later are the neighbouring pages, or 0 where there is none.
	Page, Earlier, Later int
}

// turns shows what the goal's models and agents said and did, in order.
func (s site) turns(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	entries, err := s.entriesOf([]contracts.Result{goal})
	if err != nil {
		return err
	}
	return renderUnlessHeld(w, r, versionOf(entries...), func() error {
		records, err := s.Records(r.Context(), goal.ID)
		if err != nil {
			return err
		}
		// Anything but a number gives the first page.
		number, _ := strconv.Atoi(r.URL.Query().Get("page"))
		page := turnsPageOf(entries[0], turnsOf(records), number)
		for _, t := range page.Turns {
			s.readTurn(r.Context(), goal, t)
		}
		return s.render(w, http.StatusOK, "turns", page)
	})
}

func turnsPageOf(e entry, all []*turn, number int) turnsPage {
	lastPage := max((len(all)+turnsPerPage-1)/turnsPerPage, 1)
	page := turnsPage{entry: e, Total: len(all), Page: min(max(number, 1), lastPage)}
	page.Turns = lists.First(all[(page.Page-1)*turnsPerPage:], turnsPerPage)
	page.Earlier = page.Page - 1
	if page.Page < lastPage {
		page.Later = page.Page + 1
	}
	return page
}

// readTurn fills in what a turn has in blobs. One that cannot be read says so in its place, and spares the rest of the page.
func (s site) readTurn(ctx context.Context, goal contracts.Result, t *turn) {
	if t.Thought != nil && t.Thought.Message != "" {
		message, err := s.Message(ctx, t.Thought.Message)
		if err != nil {
			message.Text = unreadable(err)
		}
		t.addMessage(message)
	}
	for _, c := range t.Calls {
		if c.Effect == nil {
			continue
		}
		c.Diff = s.diffOf(ctx, goal, c.Before, &c.Effect.Draft, maxSmallDiffBytes)
		// A call that is held back has yet to run, and the output of a question only repeats it.
		isOnlyAsked := c.Effect.Question != nil && c.Effect.Question.Kind != contracts.ApproveChange
		if c.Effect.Output == "" || isOnlyAsked {
			continue
		}
		output, err := s.Output(ctx, goal.ID, c.Effect.Output)
		if err != nil {
			output = unreadable(err)
		}
		c.Output = clip.Middle(output, maxShownBytes)
		c.IsCut = len(output) > maxShownBytes
	}
}

func unreadable(err error) string { return "[This cannot be read: " + redact.Text(err.Error()) + "]" }

func (t *turn) addMessage(message contracts.Message) {
	t.Words = clip.Middle(redact.Text(message.Text), maxShownBytes)
	for i, written := range message.Calls {
		// The log does not list the calls of every reply, such as one that chooses the targets.
		if i == len(t.Calls) {
			t.Calls = append(t.Calls, &call{})
		}
		written = tool.Unwrap(written)
		t.Calls[i].Tool = written.Tool
		for _, argument := range view.Arguments(written.Arguments) {
			argument.Text = clip.Middle(redact.Text(argument.Text), maxShownBytes)
			t.Calls[i].Arguments = append(t.Calls[i].Arguments, argument)
		}
	}
}

// IsCommand reports whether the call ran something, so that its output is what a person came to read.
func (c *call) IsCommand() bool {
	return c.Tool == "" || slices.ContainsFunc(c.Arguments, func(a view.Argument) bool { return a.Name == "command" })
}

// output sends the whole of what one action printed. It sends only what the goal's log names, so that no other blob can be had this way.
func (s site) output(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	records, err := s.Records(r.Context(), goal.ID)
	if err != nil {
		return err
	}
	digest := contracts.Digest("sha256:" + r.PathValue("digest"))
	isOfEvent := func(e contracts.Event) bool { return e.Acted != nil && e.Acted.Output == digest }
	isOfRecord := func(record journal.Sealed) bool { return slices.ContainsFunc(record.Events, isOfEvent) }
	if !slices.ContainsFunc(records, isOfRecord) {
		return problem{http.StatusNotFound, errors.New("the goal has no such output")}
	}
	text, err := s.Output(r.Context(), goal.ID, digest)
	if err != nil {
		return err
	}
	sendText(w, goal.ID+"-output.txt", []byte(text))
	return nil
}
