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
	story   *story
	started time.Time
	// done is closed to end the animation.
	done chan struct{}
	// hidden says that the status line is not drawn.
	hidden bool
	// paused says that someone else has the screen, so its last line is not even erased.
	paused bool
	// skipTo is the last record that is not told. It is empty once that record has passed.
	skipTo contracts.Digest
}

const (
	frameTime = 100 * time.Millisecond
	eraseLine = "\r\x1b[K"
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// NewProgress starts the story of a goal. Close it before writing anything else to the screen.
func NewProgress(screen Screen, id string) *Progress {
	p := &Progress{story: newStory(screen), started: time.Now(), done: make(chan struct{})}
	p.Say("Goal " + id)
	if screen.Terminal() {
		go p.animate()
	}
	return p
}

// Observe tells of the events in one record of the goal's log.
func (p *Progress) Observe(record journal.Sealed) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range record.Events {
		// The story takes in the events that are skipped too, since later lines depend on them.
		text := p.story.tell(e, record.Time)
		if p.skipTo == "" {
			p.print(text)
		}
	}
	if p.skipTo == record.Digest {
		p.skipTo = ""
	}
}

// SkipTo starts the story after a record, so that a goal which is taken up again does not repeat its past. Call it before Observe.
func (p *Progress) SkipTo(head contracts.Digest) { p.skipTo = head }

// Say adds a line of Pawl's own.
func (p *Progress) Say(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(line)
}

// Pause gives the screen to the caller until it resumes.
func (p *Progress) Pause() (resume func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hidden = true
	p.redraw()
	p.paused = true
	return p.resume
}

func (p *Progress) resume() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hidden = false
	p.paused = false
	p.redraw()
}

// Close takes the status line away.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.done)
	p.hidden = true
	p.redraw()
}

// animate draws the status line again and again, until Close.
func (p *Progress) animate() {
	frames := time.Tick(frameTime)
	for {
		select {
		case <-p.done:
			return
		case <-frames:
			p.mu.Lock()
			p.redraw()
			p.mu.Unlock()
		}
	}
}

// redraw draws the status line afresh, or erases it if it is hidden. The caller holds the lock.
func (p *Progress) redraw() { p.print("") }

// print writes some text, unless it is empty, and then the status line again. The caller holds the lock.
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
	if screen.Terminal() && !p.hidden {
		line += p.statusLine()
	}
	fmt.Fprint(screen, line)
}

func (p *Progress) statusLine() string {
	screen := p.story.Screen
	elapsed := time.Since(p.started)
	frame := spinner[int(elapsed/frameTime)%len(spinner)]
	status := fmt.Sprintf("%c %s · %s", frame, Took(elapsed), p.story.status())
	// A line that wraps could not be erased.
	return screen.paint(faint, displaywidth.TruncateString(status, screen.Width()-1, "…"))
}
