package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// templateFunctions are what the templates in pages/ can call.
var templateFunctions = template.FuncMap{
	"line":     func(limit int, text string) string { return clip.Line(text, limit) },
	"words":    func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
	"join":     strings.Join,
	"tally":    view.Tally,
	"causes":   view.Causes,
	"edits":    view.Edits,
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
	"grouped":  message.NewPrinter(language.English).Sprint,
	"folder":   folderOf,
	"labelled": func(label string, entries []string) labelledList { return labelledList{Label: label, Entries: entries} },
	"budget": func(label string, spent contracts.Spent) labelledBudget {
		return labelledBudget{Label: label, Spent: spent}
	},
}

// A template takes only one argument, so these pair a label with what it names.
type (
	labelledList struct {
		Label   string
		Entries []string
	}
	labelledBudget struct {
		Label string
		contracts.Spent
	}
)

// folderOf returns the last part of a workspace's URL or path.
func folderOf(w contracts.Workspace) string {
	return strings.TrimSuffix(path.Base(cmp.Or(w.Git, w.Path, "-")), ".git")
}
