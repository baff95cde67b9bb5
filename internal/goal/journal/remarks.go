package journal

import (
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxRemarkBytes is the room that a result has for what people wrote, since it must fit in a message.
const maxRemarkBytes = 32 << 10

// RemarkOf returns what a person wrote in an event. The question is the one that was open before the event, and may be nil.
func RemarkOf(e contracts.Event, question *contracts.Question) (remark contracts.Remark, found bool) {
	switch {
	case e.Responded != nil && question != nil:
		remark = contracts.Remark{Act: string(e.Responded.Choice), About: clip.Line(question.Text, 200), Text: e.Responded.Text}
	case e.Reported != nil:
		remark = contracts.Remark{Act: string(e.Reported.Action), About: "step " + e.Reported.Step, Text: e.Reported.Note}
	}
	return remark, remark.Text != ""
}

// foldRemark returns a result's remarks after an event. The oldest make room for the latest, which is always kept whole.
func foldRemark(r contracts.Result, e contracts.Event) []contracts.Remark {
	remark, found := RemarkOf(e, r.Question)
	if !found {
		return r.Remarks
	}
	remarks := lists.Plus(r.Remarks, remark)
	for len(remarks) > 1 && len(contracts.JSONOf(remarks)) > maxRemarkBytes {
		remarks = remarks[1:]
	}
	return remarks
}
