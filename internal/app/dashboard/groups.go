package dashboard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// cause is what goals that ended alike have in common.
type cause struct {
	Outcome contracts.Outcome
	Title   string
	// gist tells apart causes that share a title, such as two faults of the environment.
	gist string
}

// group is the goals that share a cause.
type group struct {
	cause
	// ID is the same for as long as the cause is, so that a live page can find the group again.
	ID    string
	Goals []entry
}

// Example returns the detail of the latest goal, if the others have the same but for names and numbers.
func (g group) Example() string {
	if g.gist == "" {
		return ""
	}
	return detailOf(g.Goals[0].Result)
}

// IsWorthRepeating reports whether the same goals may well get further if they are simply run again.
func (g group) IsWorthRepeating() bool {
	isPassing := g.Outcome == contracts.Errored || g.Goals[0].Reason == contracts.ReasonBudget
	return isPassing && slices.ContainsFunc(g.Goals, func(e entry) bool { return e.Way != "" })
}

// groupByCause returns the groups with the largest first, and with those that passed after those that did not.
func groupByCause(entries []entry) (groups []group) {
	indexes := map[cause]int{}
	for _, e := range entries {
		c := causeOf(e.Result)
		if _, isKnown := indexes[c]; !isKnown {
			indexes[c] = len(groups)
			groups = append(groups, group{cause: c, ID: hash(string(c.Outcome) + c.Title + c.gist)[:8]})
		}
		groups[indexes[c]].Goals = append(groups[indexes[c]].Goals, e)
	}
	rank := func(g group) int {
		if g.Goals[0].HasPassed() && !hasFailedPush(g.Goals[0].Result) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Or(rank(a)-rank(b), len(b.Goals)-len(a.Goals)) })
	return groups
}

func causeOf(r contracts.Result) cause {
	c := cause{Outcome: r.Outcome}
	switch r.Outcome {
	case contracts.Errored, contracts.Rejected, contracts.Partial:
		c.Title = shortfallOf(r)
	default:
		c.Title = strings.TrimSuffix(verdictOnEnd(r), ".")
	}
	// Each other detail is about one goal's own tests and files, and would make a group of one.
	if r.Outcome == contracts.Errored || r.Reason == contracts.ReasonBudget || hasFailedPush(r) {
		c.gist = gistOf(detailOf(r))
	}
	return c
}

func detailOf(r contracts.Result) string {
	if hasFailedPush(r) {
		return r.Pushed.Error
	}
	return r.Detail
}

// particular matches what differs between two reports of one fault: a quotation, a path or an address, and a word with a digit in it.
var particular = regexp.MustCompile(`"[^"]*"|\S*/\S*|[\w.-]*\d[\w.-]*`)

// httpStatus matches a number that names the kind of a fault, such as 401 or 429.
var httpStatus = regexp.MustCompile(`^[45]\d\d$`)

// gistOf returns the first line of a detail without its particulars.
func gistOf(detail string) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(detail), "\n")
	return particular.ReplaceAllStringFunc(clip.Line(firstLine, 300), func(word string) string {
		if httpStatus.MatchString(word) && !strings.Contains(detail, "budget") {
			return word
		}
		return "…"
	})
}
