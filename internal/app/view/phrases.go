package view

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Count returns a number with its noun, as in "1 step" and "2 steps".
func Count[N int | int64](n N, noun string) string {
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
	text := Count(u.ModelCalls, "model call") + ", " + Count(u.Tokens(), "token")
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

// each returns the text of every entry of a list.
func each[T any](list []T, show func(T) string) []string {
	shown := make([]string, len(list))
	for i, entry := range list {
		shown[i] = show(entry)
	}
	return shown
}
