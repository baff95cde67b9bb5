package journal

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func afterResponse(r contracts.Result, choice contracts.Choice, text string) contracts.Result {
	r = Fold(r, contracts.Event{Waited: &contracts.Question{Text: "May I?"}}, time.Time{})
	return Fold(r, contracts.Event{Responded: &contracts.Response{Choice: choice, Text: text}}, time.Time{})
}

func TestAResultKeepsWhatPeopleWrote(t *testing.T) {
	r := afterResponse(contracts.Result{}, contracts.Approve, "")
	r = afterResponse(r, contracts.Reject, "Not today")
	r = Fold(r, contracts.Event{Reported: &contracts.StepReport{Step: "hall", Action: contracts.ActionDone, Note: "Booked"}}, time.Time{})
	want := []contracts.Remark{{Act: "reject", About: "May I?", Text: "Not today"}, {Act: "done", About: "step hall", Text: "Booked"}}
	assert.Equal(t, want, r.Remarks)
	assert.Equal(t, []string{"approve: May I?", "reject: May I?"}, r.Responses)
}

func TestTheOldestRemarksMakeRoom(t *testing.T) {
	var r contracts.Result
	var latest string
	for i := range 50 {
		latest = fmt.Sprint(i, strings.Repeat("x", contracts.MaxResponse-2))
		r = afterResponse(r, contracts.Tell, latest)
	}
	require.NotEmpty(t, r.Remarks)
	assert.LessOrEqual(t, len(contracts.JSONOf(r.Remarks)), maxRemarkBytes)
	assert.Equal(t, latest, r.Remarks[len(r.Remarks)-1].Text)
}
