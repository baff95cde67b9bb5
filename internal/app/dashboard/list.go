package dashboard

import (
	"maps"
	"net/url"
	"strconv"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const pageSize = 50

// outcomes are those that the list can be narrowed to, in the order of its menu.
var outcomes = []contracts.Outcome{
	contracts.Running, contracts.Waiting, contracts.Outcome(interrupted), contracts.Verified, contracts.Unproven, contracts.NoChange,
	contracts.Partial, contracts.Rejected, contracts.Errored, contracts.Cancelled,
}

// list is one page of the goals that match some filters.
type list struct {
	contracts.Query
	Goals    []entry
	Outcomes []contracts.Outcome
	// Newer and Older are the addresses of the neighbouring pages, or "" where there is none.
	Newer, Older string
}

func listOf(all []entry, form url.Values) list {
	query := queryOf(form)
	matching := lists.Only(all, func(e entry) bool { return matches(query, e) })
	rest := matching[min(query.Skip, len(matching)):]
	l := list{Query: query, Goals: lists.First(rest, pageSize), Outcomes: outcomes}
	if query.Skip > 0 {
		l.Newer = listAddress(form, max(query.Skip-pageSize, 0))
	}
	if len(rest) > pageSize {
		l.Older = listAddress(form, query.Skip+pageSize)
	}
	return l
}

// IsSearch reports whether the person is looking for certain goals, and not for what needs them.
func (l list) IsSearch() bool { return l.Query != contracts.Query{Batch: l.Batch} }

// matches is Query.Matches, with a goal that nothing runs taken as interrupted and not as running.
func matches(query contracts.Query, e entry) bool {
	if e.CanResume() {
		e.Outcome = contracts.Outcome(interrupted)
	}
	return query.Matches(e.Result)
}

// queryOf reads the list's filters.
func queryOf(form url.Values) contracts.Query {
	field := func(name string) string { return clip.Line(form.Get(name), 200) }
	// Anything but a number gives the first page.
	skip, _ := strconv.Atoi(form.Get("skip"))
	return contracts.Query{
		Text:    field("text"),
		Outcome: contracts.Outcome(field("outcome")),
		Domain:  field("domain"),
		Batch:   field("batch"),
		Skip:    max(skip, 0),
	}
}

// listAddress returns the address of another page of the list, with the same filters.
func listAddress(filters url.Values, skip int) string {
	form := maps.Clone(filters)
	form.Set("skip", strconv.Itoa(skip))
	return "/?" + form.Encode()
}
