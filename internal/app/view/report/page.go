package report

import (
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Page is a result in Markdown for a code host, whose readers do not have the goal at hand.
type Page struct {
	Result contracts.Result
	// Preface holds plain sentences to put under the heading.
	Preface []string
	// HowToApprove is Markdown that takes the place of the commands which accept changes to tests.
	HowToApprove string
}

const leftOut = "\nThe rest is left out, since it is too long to be shown here.\n"

// Within returns the page in at most some bytes. It leaves out whole sections, since text that is cut could end a block of code early.
func (p Page) Within(limit int) string {
	var text strings.Builder
	isCut := false
	for _, section := range p.sections() {
		if text.Len()+len(section)+len(leftOut) > limit {
			isCut = true
			continue
		}
		text.WriteString(section)
	}
	if isCut {
		text.WriteString(leftOut)
	}
	return text.String()
}

// Description returns the title and the body of a pull request for a goal's change.
func Description(r contracts.Result, limit int) (title, body string) {
	page := Page{Result: r}
	if r.Approval != nil {
		page.HowToApprove = "This is a draft, because a person must accept these changes to tests. Where the goal is kept, " +
			code("pawl approve "+r.ID+" --pr") + " does that, and marks it as ready for review."
	}
	const maxTitle = 72
	return view.Inert(clip.Line(r.Goal, maxTitle)), page.Within(limit)
}
