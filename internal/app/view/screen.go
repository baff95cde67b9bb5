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
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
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
