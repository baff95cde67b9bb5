package wire

import (
	"io"

	"github.com/pawl-dev/pawl/pkg/provider"
)

// pulse tells the caller that a reply is getting somewhere. Only content counts, because a server that is stuck still sends pings.
// The exception is a model that is thinking, which may have nothing else to show for many minutes.
type pulse struct {
	progress   func(bytes int)
	thinking   func()
	isThinking bool
}

func pulseOf(r provider.Request) *pulse { return &pulse{progress: r.Progress, thinking: r.Thinking} }

// thinksAt reports whether a level of effort asks for thinking.
func thinksAt(effort string) bool { return effort != "" && effort != provider.EffortNone }

// expectThinking is for the formats that do not say when thinking begins. A model that thinks does so before it writes anything.
func (p *pulse) expectThinking(r provider.Request) {
	effort := r.Known.Effort(r.Effort)
	p.isThinking = thinksAt(effort) || (effort == "" && r.Known.Thinks)
	p.alive()
}

// received reports some bytes of content.
func (p *pulse) received(bytes int) {
	p.progress(bytes)
	p.alive()
}

// stopThinking reports the end of the thinking, if there was any, which is progress too.
func (p *pulse) stopThinking() {
	if p.isThinking {
		p.isThinking = false
		p.progress(1)
	}
}

func (p *pulse) alive() {
	if p.isThinking && p.thinking != nil {
		p.thinking()
	}
}

// watch returns a reader for which any bytes are a sign of life, even those of a comment in the stream.
func (p *pulse) watch(body io.Reader) io.Reader { return io.TeeReader(body, p) }

// Write takes the bytes that watch sees.
func (p *pulse) Write(data []byte) (int, error) {
	p.alive()
	return len(data), nil
}
