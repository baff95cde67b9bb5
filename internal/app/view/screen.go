// Package view shows goals to people.
package view

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Screen is somewhere to write. The zero Width stands for a pipe or a file.
type Screen struct {
	io.Writer
	// Width returns the terminal's columns as they are now.
	Width  func() int
	Colour bool
}

// NewScreen finds out what a file can show.
func NewScreen(file *os.File) Screen {
	fd := int(file.Fd())
	if !term.IsTerminal(fd) || os.Getenv("TERM") == "dumb" {
		return Screen{Writer: file}
	}
	return Screen{Writer: file, Colour: os.Getenv("NO_COLOR") == "", Width: func() int {
		if columns, _, err := term.GetSize(fd); err == nil && columns > 0 {
			return columns
		}
		return 80
	}}
}

// Terminal reports whether a person is looking.
func (s Screen) Terminal() bool { return s.Width != nil }

// Inert returns text that cannot steer a terminal. All that a model, a
// workspace or a bus client wrote goes through it.
func Inert(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

// oneLine is Inert for a name, which must not pass for several lines either.
func oneLine(text string) string { return strings.Join(strings.Fields(Inert(text)), " ") }

type tone int

const (
	strong tone = iota
	faint
	good
	doubtful
	bad
)

func (s Screen) paint(t tone, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + [...]string{strong: "1", faint: "2", good: "32", doubtful: "33", bad: "31"}[t] + "m" + text + "\x1b[m"
}

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func curve(energies []float64) string {
	steps := make([]string, len(energies))
	for i, energy := range energies {
		steps[i] = number(energy)
	}
	return strings.Join(steps, " → ")
}

func spend(u contracts.Usage) string {
	if known := u; u.Unknown {
		known.Unknown = false
		return strings.TrimSuffix("unknown (outside agent), and "+spend(known), ", and no model calls")
	}
	if u.ModelCalls == 0 && u.Tokens() == 0 {
		return "no model calls"
	}
	text := count(u.ModelCalls, "model call") + ", " + count(u.Tokens(), "token")
	if u.Cost > 0 {
		text += fmt.Sprintf(", $%.4f", u.Cost)
	}
	return text
}

// Took rounds a duration for reading.
func Took(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Tally says how many tests ended in each way.
func Tally(c contracts.Counts) string {
	parts := []string{fmt.Sprint(c.Passed, " passed")}
	for i, n := range []int{c.Failed, c.Skipped, c.Blocked} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", []string{"failed", "skipped", "blocked"}[i]))
		}
	}
	return strings.Join(parts, ", ")
}
