package goals

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Supervisor is the client of a process that outlives any one goal, such as the dashboard.
//
// A local goal runs only while some process attends it. So the supervisor attends each one that a person takes up through it, and
// each one whose wait is over (tend.go). It notes those on disk (notes.go), and goes on with them when it is started again.
// A cluster's goals run by themselves, so there it only passes on what people say.
type Supervisor struct {
	*Client
	log *slog.Logger
	// life ends when the process is to stop. The goals that it runs are then left as they are, and are not cancelled.
	life context.Context
	work sync.WaitGroup

	mu sync.Mutex
	// attending counts, for each goal, the goroutines that follow it.
	attending map[string]int
	// obstacles says why a goal that was taken up cannot be run.
	obstacles map[string]string
}

// NewSupervisor returns a supervisor that lives until ctx ends.
func NewSupervisor(ctx context.Context, c *Client, log *slog.Logger) *Supervisor {
	return &Supervisor{Client: c, log: log, life: ctx, attending: map[string]int{}, obstacles: map[string]string{}}
}

// Pace says how soon a goal that is taken up gets to run.
type Pace int

// The paces.
const (
	// AtOnce is for the one goal that a person is looking at.
	AtOnce Pace = iota
	// InTurn is for one of many, which would overload the machine if they all ran together.
	InTurn
)

// Respond returns once a goal has taken or refused a response.
func (s *Supervisor) Respond(ctx context.Context, r contracts.Result, response contracts.Response) error {
	return s.pass(ctx, r, Responding(response))
}

// Report returns once a goal has taken or refused a report on one of its steps.
func (s *Supervisor) Report(ctx context.Context, r contracts.Result, report contracts.StepReport) error {
	news, err := s.Reporting(ctx, r, report)
	if err != nil {
		return err
	}
	return s.pass(ctx, r, news)
}

func (s *Supervisor) pass(ctx context.Context, r contracts.Result, news *News) error {
	if !s.IsLocal() {
		return s.tell(ctx, r, news)
	}
	if err := s.MayGoOn(ctx, r, news); err != nil {
		return err
	}
	return s.runAtOnce(ctx, r.ID, news)
}

// Resume goes on with a goal that no process runs. For any other goal it does nothing.
func (s *Supervisor) Resume(ctx context.Context, r contracts.Result, pace Pace) error {
	if !s.Stalled(r) {
		return nil
	}
	if err := s.MayGoOn(ctx, r, nil); err != nil {
		return err
	}
	return s.takeUp(ctx, r.ID, pace)
}

// Obstacle says why a goal that was taken up cannot be run. It returns "" if nothing is known to be in the way.
func (s *Supervisor) Obstacle(id string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.obstacles[id]
}

func (s *Supervisor) setObstacle(id string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		delete(s.obstacles, id)
		return
	}
	s.obstacles[id] = err.Error()
}

func (s *Supervisor) takeUp(ctx context.Context, id string, pace Pace) error {
	if pace == InTurn {
		return s.noteTakenUp(ctx, id, true)
	}
	return s.runAtOnce(ctx, id, nil)
}

// word is the first that is heard from a goal: that it has a record, that it has taken some news, or why not.
type word struct {
	// seq is the number of the record that says so.
	seq int
	err error
}

// runAtOnce runs a local goal in the background. It returns once the ledger shows what became of the news, which may be nil.
func (s *Supervisor) runAtOnce(ctx context.Context, id string, news *News) error {
	words, err := s.launch(ctx, id, news)
	if err != nil {
		return err
	}
	var heard word
	select {
	case heard = <-words:
	case <-ctx.Done():
		return fmt.Errorf("the planner has not answered yet: %w", ctx.Err())
	}
	if heard.err != nil {
		return heard.err
	}
	return await(ctx, "the ledger has not caught up with goal "+id, func() (bool, error) {
		records, err := s.Host.Records(ctx, id, heard.seq-1)
		return len(records) > 0, err
	})
}

// launch starts to attend a local goal. The note is written first, so that no crash can come between the news and the note.
func (s *Supervisor) launch(ctx context.Context, id string, news *News) (<-chan word, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, refuse("the dashboard is stopping")
	}
	if err := s.noteTakenUp(ctx, id, true); err != nil {
		return nil, err
	}
	s.attending[id]++
	delete(s.obstacles, id)
	words := make(chan word, 1)
	s.work.Go(func() {
		err := s.attend(id, news, words)
		s.leave(id, err)
	})
	return words, nil
}

// attend follows a goal until it ends or is left waiting, and sends the first word that it hears.
func (s *Supervisor) attend(id string, news *News, words chan<- word) error {
	seq := 0
	var once sync.Once
	answer := func(err error) { once.Do(func() { words <- word{seq: seq, err: err} }) }
	count := func(record journal.Sealed) { seq = record.Seq }

	_, err := s.Attend(s.life, id, Attention{News: news, Observe: count, Detach: true, onHeard: answer})
	answer(err)
	if BlameOf(err) == Refusal {
		// Attend leaves at a refusal. But the goal may have work to do all the same, as when its question has just expired.
		_, err = s.Attend(s.life, id, Attention{Detach: true})
	}
	return err
}

// leave ends one attendance. The note stays unless the goal has been seen through, so that it is taken up again.
func (s *Supervisor) leave(id string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attending[id]--
	if s.attending[id] > 0 {
		return
	}
	delete(s.attending, id)
	if err == nil {
		err = s.noteTakenUp(s.life, id, false)
	}
	if err != nil && s.life.Err() == nil {
		s.obstacles[id] = err.Error()
	}
}

// await returns once something holds. If ctx ends first, the error starts with the complaint.
func await(ctx context.Context, complaint string, holds func() (bool, error)) error {
	ticks := time.Tick(50 * time.Millisecond)
	for {
		isDone, err := holds()
		if isDone || err != nil {
			return err
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return fmt.Errorf("%s: %w", complaint, ctx.Err())
		}
	}
}
