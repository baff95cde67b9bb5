package survey

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// MaxSubject is the room for the name of a test or a file, in bytes.
const MaxSubject = 500

const (
	// maxCause is the room for a cause within a sentence.
	maxCause   = 300
	maxExcerpt = 1500
	noReason   = "it gave no reason"
)

// Residual is one thing that is wrong with a tree, with what only the gate needs to know of it.
type Residual struct {
	contracts.Residual
	// Checks lists all that reported it, and Required says that one of those decides the hard pass.
	Checks   []string `json:"checks"`
	Required bool     `json:"required,omitempty"`
	// Test says that the residual is a failing test, whose id it has.
	Test bool `json:"test,omitempty"`
	// Missing is the name that the code uses and nothing declares, if that is what is wrong.
	Missing string `json:"missing,omitempty"`
	// Advice says that only linters which the project does not enforce have reported it.
	Advice bool `json:"advice,omitempty"`
}

// IDs returns the set of the ids in some lists of residuals.
func IDs(parts ...[]Residual) map[string]bool {
	set := map[string]bool{}
	for _, part := range parts {
		for _, r := range part {
			set[r.ID] = true
		}
	}
	return set
}

// Test runners print much before they name the error. These lines are the ones that do name it, best first.
var tellingLines = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^E +(\S.*)$`),
	regexp.MustCompile(`(?m)^\s*((?:[\w.$]*(?:Error|Exception)\b|panic:|error(?:\[\w+\])?:).*\S)\s*$`),
}

// Cause returns the line that best says what is wrong.
func (r Residual) Cause() string {
	// A diagnostic starts with its own message, but that of a failed check only introduces its output.
	if !r.Test && r.Path != "" {
		first, _, _ := strings.Cut(r.Message, "\n")
		return clip.Line(first, maxCause)
	}
	for _, line := range tellingLines {
		if found := line.FindStringSubmatch(r.Message); found != nil {
			return clip.Line(found[1], maxCause)
		}
	}
	return clip.Line(cmp.Or(r.Message, noReason), maxCause)
}

// Excerpt returns more of the message than Cause does, for an error that has nothing else to go on.
func (r Residual) Excerpt() string { return clip.Middle(cmp.Or(r.Message, noReason), maxExcerpt) }

// Noun returns what a person would call one residual of this kind, such as "failing test".
func (r Residual) Noun() string {
	switch {
	case r.Test:
		return "failing test"
	case r.Class == contracts.AcceptanceClass:
		return "failing acceptance check"
	case r.Path == "" && r.Subject == r.Sensor:
		return "check failure"
	case r.Class == "syntax" || r.Class == "type" || r.Class == "build" || r.Class == "runtime":
		return r.Class + " error"
	default:
		return strings.ReplaceAll(r.Class, "_", " ") + " finding"
	}
}

// Place returns where the residual is, to follow its Noun: " in tax.py", or ", TestTax".
func (r Residual) Place() string {
	if r.Test {
		return ", " + clip.Line(r.Subject, MaxSubject)
	}
	return " in " + clip.Line(r.Subject, MaxSubject)
}
