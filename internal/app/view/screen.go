// Package view shows goals to people, as text.
//
// A [Screen] is somewhere to write, which knows whether it is a terminal. [Progress] tells a goal's story on one while
// the goal runs, and [Screen.Result] says what became of the goal:
//
//	progress := view.NewProgress(screen, id)
//	for _, record := range records {
//		progress.Observe(record)
//	}
//	progress.Close()
//	screen.Result(result, view.Report{Program: "pawl"})
//
// Much of what is shown was written by a model, a workspace or a bus client. All such text goes through [Inert], so that
// it cannot steer the terminal.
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

// usualColumns is the width of a terminal that does not say its own.
const usualColumns = 80

// NewScreen finds out what a file can show.
func NewScreen(file *os.File) Screen {
	fd := int(file.Fd())
	if !term.IsTerminal(fd) || os.Getenv("TERM") == "dumb" {
		return Screen{Writer: file}
	}
	width := func() int {
		columns, _, err := term.GetSize(fd)
		if err != nil || columns <= 0 {
			return usualColumns
		}
		return columns
	}
	return Screen{Writer: file, Width: width, Colour: os.Getenv("NO_COLOR") == ""}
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
		case r == '\n' || r == '\t':
			return r
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

// oneLine is Inert for a name, which must not pass for several lines either.
func oneLine(text string) string { return strings.Join(strings.Fields(Inert(text)), " ") }

// tone is what a piece of text means to the reader, which a terminal shows as a weight or a colour.
type tone int

const (
	strong tone = iota
	faint
	good
	doubtful
	bad
)

// toneCodes holds the parameter of the ANSI sequence that selects each tone.
var toneCodes = map[tone]string{strong: "1", faint: "2", good: "32", doubtful: "33", bad: "31"}

// paint returns text in a tone, if the screen shows colour.
func (s Screen) paint(t tone, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + toneCodes[t] + "m" + text + "\x1b[m"
}

// count returns a number with its noun, as in "1 step" and "2 steps".
func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// curve returns a series of energies, as in "7 → 2.5 → 0".
func curve(energies []float64) string { return strings.Join(each(energies, number), " → ") }

// andMore stands for the entries that a list leaves out.
func andMore(n int) string { return fmt.Sprint("and ", n, " more") }

// spend says what a goal has used of models.
func spend(u contracts.Usage) string {
	const unknown = "unknown (outside agent)"
	if u.ModelCalls == 0 && u.Tokens() == 0 {
		if u.Unknown {
			return unknown
		}
		return "no model calls"
	}
	text := count(u.ModelCalls, "model call") + ", " + count(u.Tokens(), "token")
	if u.Cost > 0 {
		text += fmt.Sprintf(", $%.4f", u.Cost)
	}
	if u.Unknown {
		return unknown + ", and " + text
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
	text := fmt.Sprint(c.Passed, " passed")
	if c.Failed > 0 {
		text += fmt.Sprint(", ", c.Failed, " failed")
	}
	if c.Skipped > 0 {
		text += fmt.Sprint(", ", c.Skipped, " skipped")
	}
	if c.Blocked > 0 {
		text += fmt.Sprint(", ", c.Blocked, " blocked")
	}
	return text
}
