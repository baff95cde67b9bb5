package view

import (
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// CoverageLine says how many changed lines passing tests ran. It returns "" for a result with no change to say that of.
func CoverageLine(r contracts.Result) string {
	c := r.Coverage
	switch {
	case c == nil && len(r.Files) == 0:
		return ""
	case c == nil:
		return "not counted, since no changed line is code that Pawl can follow"
	case c.Changed == 0:
		return "no changed line is code that can run"
	case c.Run < c.Changed:
		return fmt.Sprintf("passing tests ran %d of %s", c.Run, Count(c.Changed, "changed line"))
	default:
		return fmt.Sprintf("passing tests ran every changed line (%d of %d)", c.Run, c.Changed)
	}
}

// MissedLines has an entry such as "tax.py:7, 40-43" for each file with changed lines that no passing test ran.
func MissedLines(r contracts.Result) []string {
	if r.Coverage == nil {
		return nil
	}
	return each(r.Coverage.Missed, func(file contracts.FileLines) string {
		return file.Path + ":" + strings.Join(each(Ranges(file.Lines), Range.String), ", ")
	})
}

// Range is some lines that follow one another.
type Range struct{ First, Last int }

func (r Range) String() string {
	if r.First == r.Last {
		return fmt.Sprint(r.First)
	}
	return fmt.Sprint(r.First, "-", r.Last)
}

// Ranges joins the neighbours among some lines, which must be in order.
func Ranges(lines []int) (ranges []Range) {
	for _, line := range lines {
		last := len(ranges) - 1
		if last >= 0 && ranges[last].Last+1 == line {
			ranges[last].Last = line
			continue
		}
		ranges = append(ranges, Range{First: line, Last: line})
	}
	return ranges
}

func (p *page) coverage() {
	if line := CoverageLine(p.result); line != "" {
		p.row("Coverage", line)
	}
	p.names("Not run", MissedLines(p.result), 0)
}
