// Package hook puts the gate into a coding agent that the user already runs, such as Claude Code.
//
// The agent calls pawl hook at two moments. When its session starts, the working tree becomes the base. Each time
// that it wants to stop, the working tree is judged against that base, and the answer is one of three:
//
//	nothing   the change breaks nothing, and the agent stops
//	Block     it has broken or weakened a test, and is told what to mend
//	Tell      it stops, and the user is told what is left to decide or to mend
//
// Each judgement is an ordinary goal, which runs in a process of its own. So it goes on when the agent's patience
// ends, and pawl show and pawl approve work on it.
//
//	agent.go, event.go   each agent's protocol
//	install.go           its file of settings, which document.go edits
//	session.go           what is remembered from one event to the next
//	judge.go             starting goals, and waiting for them
//	answer.go            what a result calls for, with message.go for the words
package hook

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Hook answers the events of one agent.
type Hook struct {
	Agent Agent
	// Goals must run them on this machine.
	Goals   *goals.Client
	Options contracts.Options
	// Launch has another process run a goal, and outlive this one. The channel is closed when that process ends.
	Launch func(id string) (ended <-chan struct{}, err error)
	// Called is when the agent started this process, and Wait is how long to wait for a verdict from then.
	// If Wait is zero, it follows from the time limit in the agent's settings.
	Called time.Time
	Wait   time.Duration
}

// Failed returns the answer for an event that could not be handled. A fault of Pawl's never holds an agent back.
func Failed(err error) Answer {
	return Answer{Tell: plain("Pawl has not judged this work: " + err.Error())}
}

// Answer handles one event.
func (h Hook) Answer(ctx context.Context, event Event) Answer {
	if event.Moment == Other {
		return Answer{}
	}
	answer, err := h.answer(ctx, event)
	if err != nil {
		return Failed(err)
	}
	return answer
}

func (h Hook) answer(ctx context.Context, event Event) (answer Answer, err error) {
	folder, err := h.projectOf(ctx, event)
	if err != nil {
		return answer, err
	}
	records := recordsOf(h.Goals.Dirs.Home, folder)
	deadline := h.Called.Add(h.patience(folder))
	s, release, err := records.open(ctx, event.Session, deadline)
	if errors.Is(err, context.DeadlineExceeded) {
		// Another call for the same session has been waiting all this time, and answers for both.
		return answer, nil
	}
	if err != nil {
		return answer, err
	}
	defer release()

	if event.Moment == Stop {
		answer, err = h.stop(ctx, folder, s, deadline)
	} else {
		err = h.start(ctx, folder, s, event.Moment)
	}
	if err != nil {
		answer = Failed(err)
	}
	if err := records.save(event.Session, s, h.Agent, answer); err != nil {
		// Without its count of blocks, the hook could keep an agent working for ever.
		return answer, fmt.Errorf("the session cannot be saved: %w", err)
	}
	return answer, nil
}

// patience returns how long a call may take. It leaves a part of the agent's limit for starting and for answering.
func (h Hook) patience(folder string) time.Duration {
	if h.Wait > 0 {
		return h.Wait
	}
	limit := h.Agent.limitIn(folder)
	return limit - min(limit/5, 5*time.Second)
}

// start fixes the base, and has it measured while the agent works.
func (h Hook) start(ctx context.Context, folder string, s *session, moment Moment) error {
	// What changed while a session lay at rest is the user's work. What changed during a turn must still be judged.
	isInTurn := moment == Compact || !s.IsAtRest
	if s.Base.Snapshot != nil && isInTurn {
		return nil
	}
	base, err := h.Goals.Capture(ctx, goals.Folders{Workspace: folder})
	if err != nil {
		return err
	}
	*s = session{Base: base}
	id, err := h.submit(ctx, s, "measure the workspace for "+h.Agent.Title, nil)
	if err != nil {
		return err
	}
	_, err = h.Launch(id)
	return err
}
