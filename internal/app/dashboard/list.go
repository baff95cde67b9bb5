package dashboard

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const pageSize = 50

// outcomes are those that the list can be narrowed to, in the order of its menu.
var outcomes = []contracts.Outcome{
	contracts.Running, contracts.Waiting, contracts.Verified, contracts.Unproven, contracts.NoChange,
	contracts.Partial, contracts.Rejected, contracts.Errored, contracts.Cancelled,
}

type listPage struct {
	contracts.Query
	contracts.Answer
	Outcomes []contracts.Outcome
	// Newer and Older are the addresses of the neighbouring pages, or "" where there is none.
	Newer, Older string
}

func (s site) list(w http.ResponseWriter, r *http.Request) error {
	query := queryOf(r.URL.Query())
	answer, err := s.Query(r.Context(), query)
	if err != nil {
		return err
	}
	page := listPage{Query: query, Answer: answer, Outcomes: outcomes}
	if query.Skip > 0 {
		page.Newer = listAddress(r, max(query.Skip-pageSize, 0))
	}
	if answer.More {
		page.Older = listAddress(r, query.Skip+len(answer.Results))
	}
	return renderUnlessHeld(w, r, versionOf(answer.Results...), func() error {
		return s.render(w, http.StatusOK, "list", page)
	})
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
		Limit:   pageSize,
	}
}

// listAddress returns the address of another page of the list, with the request's filters.
func listAddress(r *http.Request, skip int) string {
	form := r.URL.Query()
	form.Set("skip", strconv.Itoa(skip))
	return "/?" + form.Encode()
}
