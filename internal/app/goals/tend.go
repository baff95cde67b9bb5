package goals

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	// maxInTurn is how many goals run at a time, of those that wait their turn. A batch on a laptop runs as many.
	maxInTurn = 2
	// The goals are looked over once a second, or so seldom that looking takes a twentieth of the time.
	shortestRest = time.Second
	restPerLook  = 20
	// retryAfter is how long a goal is left alone after a try that did not move it.
	retryAfter = time.Minute
)

// try is an attempt to move a goal on.
type try struct {
	// head is that of the goal's log at the time.
	head contracts.Digest
	at   time.Time
}

// Run keeps local goals going until the supervisor's life ends, and then waits for their services to stop.
func (s *Supervisor) Run() {
	defer s.awaitAttendances()
	if !s.IsLocal() {
		<-s.life.Done()
		return
	}
	tries := map[string]try{}
	lastError := ""
	for s.life.Err() == nil {
		started := time.Now()
		all, err := s.All(s.life)
		rest := max(shortestRest, restPerLook*time.Since(started))
		if err == nil {
			err = s.tendAll(s.life, all, tries)
		}
		// One cause is logged once, however long it lasts.
		isNew := fmt.Sprint(err) != lastError
		lastError = fmt.Sprint(err)
		if err != nil && isNew && s.life.Err() == nil {
			s.log.Warn("cannot keep the goals going", "error", err)
		}
		select {
		case <-s.life.Done():
		case <-time.After(rest):
		}
	}
}

func (s *Supervisor) awaitAttendances() {
	// A launch that is under way holds the lock, and any later one sees that the life has ended.
	s.mu.Lock()
	clear(s.obstacles)
	s.mu.Unlock()
	s.work.Wait()
}

// tendAll goes on with each goal that was taken up or whose wait is over, the oldest first.
func (s *Supervisor) tendAll(ctx context.Context, all []contracts.Result, tries map[string]try) error {
	notes, err := s.Notes()
	if err != nil {
		return err
	}
	for _, r := range slices.Backward(all) {
		wantsToRun := notes[r.ID].IsTakenUp || isDue(r, time.Now())
		last := tries[r.ID]
		wasJustTried := last.head == r.Head && time.Since(last.at) < retryAfter
		if !wantsToRun || wasJustTried || s.isAttending(r.ID) || !s.Host.IsUnheld(r.ID) {
			continue
		}
		wasTried, err := s.tend(ctx, r)
		if err != nil {
			s.setObstacle(r.ID, err)
		}
		if wasTried {
			tries[r.ID] = try{head: r.Head, at: time.Now()}
		}
	}
	return nil
}

// tend runs a goal if it can. It reports false if all that the goal needs is its turn.
func (s *Supervisor) tend(ctx context.Context, r contracts.Result) (wasTried bool, err error) {
	if !r.Ended.IsZero() {
		return true, s.noteTakenUp(ctx, r.ID, false)
	}
	obstacle := s.MayGoOn(ctx, r, nil)
	if obstacle == nil && s.hasRoom() {
		_, err := s.launch(ctx, r.ID, nil)
		return true, err
	}
	s.setObstacle(r.ID, obstacle)
	if !isDue(r, time.Now()) {
		return obstacle != nil, nil
	}
	// The wait ends on time, even if the work after it cannot start yet.
	if err := s.noteTakenUp(ctx, r.ID, true); err != nil {
		return true, err
	}
	_, err = s.Attend(context.WithoutCancel(ctx), r.ID, Attention{onlyCatchUp: true})
	return true, err
}

// isDue reports whether a goal waits for a timer that has run out, or on a question that has expired.
func isDue(r contracts.Result, now time.Time) bool {
	isTimerDue := !r.Until.IsZero() && !now.Before(r.Until)
	hasExpired := r.Question != nil && r.Question.Expired(now)
	return r.Outcome == contracts.Waiting && (isTimerDue || hasExpired)
}

func (s *Supervisor) isAttending(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attending[id] > 0
}

func (s *Supervisor) hasRoom() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.attending) < maxInTurn
}
