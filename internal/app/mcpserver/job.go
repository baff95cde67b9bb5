package mcpserver

import (
	"strings"
	"sync"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// job is a goal that the server attends, whether or not any call waits for it.
type job struct {
	// done is closed once the goal has ended or is left waiting, or can no longer be followed.
	done chan struct{}

	mu     sync.Mutex
	result contracts.Result
	// news is the latest line of the goal's story.
	news string
	err  error
}

// attend returns the job of a goal, and starts one unless it is under way. The result is what is known of the goal so far.
func (s *Server) attend(r contracts.Result) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j := s.jobs[r.ID]; j != nil && !j.isDone() {
		return j
	}
	j := &job{done: make(chan struct{}), result: r}
	s.jobs[r.ID] = j
	s.busy.Go(func() {
		defer close(j.done)
		err := s.seeThrough(r.ID, j)
		j.mu.Lock()
		defer j.mu.Unlock()
		j.err = err
	})
	return j
}

// jobOf returns nil for a goal that this server has neither started nor taken up.
func (s *Server) jobOf(id string) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs[id]
}

func (s *Server) seeThrough(id string, j *job) error {
	c, err := s.Connect(s.serving)
	if err != nil {
		return err
	}
	defer c.Close()
	story := view.NewProgress(view.Screen{Writer: j}, id)
	defer story.Close()
	observe := func(record journal.Sealed) {
		story.Observe(record)
		j.fold(record)
	}
	if _, err := c.Attend(s.serving, id, goals.Attention{Observe: observe, Detach: true}); err != nil {
		return c.Kept(id, err)
	}
	return nil
}

func (j *job) fold(record journal.Sealed) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.result = journal.FoldRecord(j.result, record)
}

// Write takes in a part of the goal's story, and keeps its last line.
func (j *job) Write(story []byte) (int, error) {
	text := strings.TrimSpace(string(story))
	if text != "" {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.news = strings.TrimSpace(text[strings.LastIndex(text, "\n")+1:])
	}
	return len(story), nil
}

func (j *job) isDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// look returns how far the goal has got.
func (j *job) look() (sighting, error) {
	// The job ends only once the ledger has its result, so that the client's next call finds that too.
	isSettled := j.isDone()
	j.mu.Lock()
	defer j.mu.Unlock()
	return sighting{result: j.result, news: j.news, isSettled: isSettled}, j.err
}
