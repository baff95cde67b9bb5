package contracts

import "time"

// Question is something that a goal needs from a person.
type Question struct {
	// ID tells the question from the goal's others.
	ID   int          `json:"id"`
	Kind QuestionKind `json:"kind"`
	// Digest names the action, with the draft that it was made on. A response holds for nothing else.
	Digest Digest `json:"digest"`
	Text   string `json:"text"`
	// Change leads from the draft to what it would become, for ApproveChange. For ApproveTests and ApproveEnd, it starts at the base.
	Change *[2]Snapshot `json:"change,omitempty"`
	// Declared holds the actuator's reasons for the changes to tests, for ApproveTests. The result's Approval shows the changes.
	Declared []DeclaredChange `json:"declared,omitempty"`
	// At Expires the question counts as rejected. One with no such time waits for ever.
	Expires time.Time `json:"expires,omitzero"`
}

// QuestionKind says what a Question holds back.
type QuestionKind string

// The kinds of question.
const (
	ApproveCall   QuestionKind = "approve_call"   // a call that has not run
	ApproveChange QuestionKind = "approve_change" // what an action made of the draft
	NeedAnswer    QuestionKind = "answer"         // the model's own question
	NeedAdvice    QuestionKind = "advice"         // a step is stuck
	ApprovePlan   QuestionKind = "approve_plan"   // the world's proposal: a first plan or a patch
	ApproveTests  QuestionKind = "approve_tests"  // declared changes to tests, in a candidate that otherwise passes
	ApproveEnd    QuestionKind = "approve_end"    // a hard pass
)

// Response is a person's word on a Question.
type Response struct {
	Goal string `json:"goal"`
	// Question and Digest repeat the question's ID and Digest, so that a late response cannot be taken for one to the next question.
	Question int    `json:"question"`
	Digest   Digest `json:"digest"`
	Choice   Choice `json:"choice"`
	// Text is the answer, or the reason for a rejection. It may have MaxResponse bytes.
	Text string `json:"text,omitempty"`
	// Plan is a whole Plan that an approval puts in place of the one proposed.
	Plan JSON `json:"plan,omitempty"`
	// Receipt is any unique text. The goal's log answers with it in a Heard.
	Receipt string `json:"receipt,omitempty"`
}

// MaxResponse bounds a response's text.
const MaxResponse = 4000

// Remark is something that a person wrote to a goal.
type Remark struct {
	// Act is the Choice or the StepAction that the words came with.
	Act string `json:"act"`
	// About is the start of the question, or "step" and the step's id.
	About string `json:"about"`
	Text  string `json:"text"`
}

// Choice is what became of a question.
type Choice string

// The choices. Only the planner makes the last two.
const (
	Approve  Choice = "approve"
	Reject   Choice = "reject"
	Tell     Choice = "answer"
	Expire   Choice = "expire"
	Withdraw Choice = "withdraw"
)

// Takes reports whether a person may make a choice on the question.
func (q Question) Takes(choice Choice) bool {
	if q.Kind == NeedAnswer || q.Kind == NeedAdvice {
		return choice == Tell || choice == Reject
	}
	return choice == Approve || choice == Reject
}

// Expired reports whether the question counts as rejected by now.
func (q Question) Expired(now time.Time) bool { return !q.Expires.IsZero() && !now.Before(q.Expires) }
