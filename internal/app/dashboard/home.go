package dashboard

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxBatches is how many of the latest batches the first page shows.
const maxBatches = 5

// overview sorts the goals by what they want of a person.
type overview struct {
	// Needing counts the goals that want anything.
	Needing                                  int
	Approvals, Questions, Steps, Interrupted []entry
	Errors                                   []group
	Counts                                   []needCount
	Batches                                  []*batch
	// UnderWay counts the open goals that need nobody, and Endings holds the ended ones that nobody has settled.
	UnderWay int
	Endings  []group
}

// overviewOf sorts some goals, which must be newest first. With a batch, it keeps to that batch's goals and their successors.
func overviewOf(entries []entry, batchID string) overview {
	batches := batchesOf(entries)
	o := overview{Batches: lists.First(lists.Only(batches, func(b *batch) bool { return b.isRecent }), maxBatches)}
	if batchID != "" {
		o.Batches = lists.Only(batches, func(b *batch) bool { return strings.EqualFold(b.ID, batchID) })
		entries = lists.Only(entries, func(e entry) bool { return len(o.Batches) > 0 && o.Batches[0].members[e.ID] })
	}

	byNeed := map[need][]entry{}
	var others []entry
	for _, e := range entries {
		switch {
		case e.Need != "" && !isNextInLine(e, batches):
			byNeed[e.Need] = append(byNeed[e.Need], e)
			o.Needing++
		case e.State != ended:
			o.UnderWay++
		case e.isUnsettled():
			others = append(others, e)
		}
	}
	// The oldest come first, so that a newcomer does not push down the one that a person is reading.
	for _, wanted := range []need{needsApproval, needsAnswer, needsSteps, needsResuming} {
		slices.Reverse(byNeed[wanted])
	}
	o.Approvals = byNeed[needsApproval]
	o.Questions = byNeed[needsAnswer]
	o.Steps = byNeed[needsSteps]
	o.Interrupted = byNeed[needsResuming]
	o.Errors = groupByCause(byNeed[needsRetry])
	o.Counts = countsOf(byNeed)
	o.Endings = groupByCause(others)
	return o
}

// needCount is the number of goals that have one need.
type needCount struct {
	Need  need
	Goals int
}

// Label names the need to go with the number, as in "1 question" and "2 questions".
func (c needCount) Label() string {
	if c.Goals == 1 {
		return strings.TrimSuffix(string(c.Need), "s")
	}
	return string(c.Need)
}

// countsOf leaves out plans if there are none, since most users never have one.
func countsOf(byNeed map[need][]entry) (counts []needCount) {
	for _, wanted := range []need{needsApproval, needsAnswer, needsSteps, needsRetry, needsResuming} {
		if wanted != needsSteps || len(byNeed[wanted]) > 0 {
			counts = append(counts, needCount{Need: wanted, Goals: len(byNeed[wanted])})
		}
	}
	return counts
}

type homePage struct {
	overview
	List list
	// Address is the page's own, which is where its forms lead back to.
	Address string
	Notice  *complaint
}

func (s site) home(w http.ResponseWriter, r *http.Request) error {
	entries, err := s.entries(r.Context())
	if err != nil {
		return err
	}
	return renderUnlessHeld(w, r, versionOf(entries...), func() error {
		return s.render(w, http.StatusOK, "home", s.homePageOf(r.Context(), entries, r.URL.Query(), nil))
	})
}

// homePageOf returns the first page, with a complaint about one of its forms if that is not nil.
func (s site) homePageOf(ctx context.Context, entries []entry, filters url.Values, c *complaint) homePage {
	page := homePage{List: listOf(entries, filters), Address: homeAddress(filters), Notice: c.asNotice()}
	if page.List.IsSearch() {
		return page
	}
	for i, e := range entries {
		entries[i].From = page.Address
		entries[i].Complaint = c
		if e.isUnsettled() && (e.Outcome == contracts.Errored || e.Reason == contracts.ReasonBudget) {
			entries[i].Way = s.WayOn(ctx, e.Result)
		}
	}
	page.overview = overviewOf(entries, page.List.Batch)
	return page
}

func homeAddress(filters url.Values) string {
	address := url.URL{Path: "/", RawQuery: filters.Encode()}
	return address.String()
}
