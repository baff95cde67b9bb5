package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// templateFunctions are what the templates in pages/ can call.
var templateFunctions = template.FuncMap{
	"line":     func(limit int, text string) string { return clip.Line(text, limit) },
	"words":    func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
	"join":     strings.Join,
	"count":    counted,
	"spend":    spendOf,
	"dollars":  dollars,
	"details":  func(text contracts.JSON) []view.Argument { return view.Arguments(string(text)) },
	"question": questionOf,
	"logLines": readableLog,
	"tally":    view.Tally,
	"causes":   view.Causes,
	"edits":    view.Edits,
	"marked":   markedLines,
	"omitted":  view.OmittedChanges,
	"coverage": view.CoverageLine,
	"missed":   view.MissedLines,
	"summary":  view.Explanation,
	"reasons":  view.Reasons,
	"awaits":   view.AwaitsApproval,
	"targets":  view.TargetsLine,
	"outage":   view.OutageLine,
	"yaml":     view.YAML,
	"took":     func(d contracts.Duration) string { return view.Took(time.Duration(d)) },
	"between":  func(from, to time.Time) string { return view.Took(to.Sub(from)) },
	"number":   func(x float64) string { return strconv.FormatFloat(math.Round(x*100)/100, 'f', -1, 64) },
	"grouped":  grouped,
	"folder":   folderOf,
	"labelled": labelled,
	"pair":     func(goal, item any) pair { return pair{Goal: goal, Item: item} },
	"budget": func(label string, spent contracts.Spent) labelledBudget {
		return labelledBudget{Label: label, Spent: spent}
	},
}

// A template takes only one argument, so these pair a label with what it names.
type (
	labelledList struct {
		Label   string
		Entries []string
		// Omitted counts the entries that the result had no room for.
		Omitted int
	}
	labelledBudget struct {
		Label string
		contracts.Spent
	}
)

// pair is a part of a page, with the goal that it belongs to.
type pair struct{ Goal, Item any }

func labelled(label string, entries []string, omitted ...int) labelledList {
	return labelledList{Label: label, Entries: entries, Omitted: cmp.Or(omitted...)}
}

// folderOf returns the last part of a workspace's URL or path.
func folderOf(w contracts.Workspace) string {
	return strings.TrimSuffix(path.Base(cmp.Or(w.Git, w.Path, "-")), ".git")
}

// expectationLine is a line of what a test expects.
type expectationLine struct {
	Text      string
	IsChanged bool
}

// markedLines marks the lines on one side of an edit that the other side lacks.
func markedLines(lines, other []string) (marked []expectationLine) {
	for _, line := range lines {
		marked = append(marked, expectationLine{Text: line, IsChanged: !slices.Contains(other, line)})
	}
	return marked
}
