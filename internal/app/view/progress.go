package view

import (
	"fmt"
	"sync"
	"time"

	"github.com/clipperhouse/displaywidth"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Progress tells a goal's story as it happens. On a terminal it keeps a status
// line under the story; in a pipe it writes only whole lines.
type Progress struct {
	mu      sync.Mutex
	story   story
	started time.Time
	stop    chan struct{}
	// When stopped there is no status line, and when paused it is not even erased.
	stopped, paused bool
	// skipTo is the last record that is not told.
	skipTo contracts.Digest
}

const (
	frameTime = 100 * time.Millisecond
	eraseLine = "\r\x1b[K"
)

// NewProgress starts the story of a goal. Close it before writing anything else to the screen.
func NewProgress(screen Screen, id string) *Progress {
	p := &Progress{story: story{Screen: screen, waits: map[int]string{}, offers: map[contracts.Place]contracts.Offered{}}, started: time.Now(), stop: make(chan struct{})}
	p.Say("Goal " + id)
	if screen.Terminal() {
		go p.animate()
	}
	return p
}

// Observe tells of one record.
func (p *Progress) Observe(record journal.Sealed) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range record.Events {
		if line := p.story.tell(e, record.Time); p.skipTo == "" {
			p.print(line)
		}
	}
	if p.skipTo == record.Digest {
		p.skipTo = ""
	}
}

// SkipTo starts the story after a record. Call it before Observe.
func (p *Progress) SkipTo(head contracts.Digest) { p.skipTo = head }

// Say adds a line of Pawl's own.
func (p *Progress) Say(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(line)
}

// Pause gives the screen to the caller until it resumes.
func (p *Progress) Pause() (resume func()) {
	set := func(paused bool) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.stopped = paused
		p.paused = false
		p.print("")
		p.paused = paused
	}
	set(true)
	return func() { set(false) }
}

// Close takes the status line away.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.stop)
	p.stopped = true
	p.print("")
}

func (p *Progress) animate() {
	for frames := time.Tick(frameTime); ; {
		select {
		case <-p.stop:
			return
		case <-frames:
			p.Say("")
		}
	}
}

// print writes a line, unless it is empty, and then the status line again.
func (p *Progress) print(line string) {
	screen := p.story.Screen
	if p.paused && line == "" {
		return
	}
	if line != "" {
		line += "\n"
	}
	if screen.Terminal() {
		line = eraseLine + line
	}
	if screen.Terminal() && !p.stopped {
		spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		elapsed := time.Since(p.started)
		status := fmt.Sprintf("%c %s · %s", spinner[int(elapsed/frameTime)%len(spinner)], Took(elapsed), p.story.status())
		// A line that wraps could not be erased.
		line += screen.paint(faint, displaywidth.TruncateString(status, screen.Width()-1, "…"))
	}
	fmt.Fprint(screen, line)
}
