package contracts

import "time"

// Question is something that a goal needs from a person.
type Question struct {
	// ID counts within the goal.
	ID   int          `json:"id"`
	Kind QuestionKind `json:"kind"`
	// Digest names the action, with the draft that it was made on. A response holds for nothing else.
	Digest Digest `json:"digest"`
	Text   string `json:"text"`
	// Change leads from the draft to what it would become, for ApproveChange.
	Change *[2]Snapshot `json:"change,omitempty"`
	// At Expires the question counts as rejected.
	Expires time.Time `json:"expires,omitzero"`
}

// QuestionKind says what a Question holds back.
type QuestionKind string

// The kinds of question.
const (
	ApproveCall   QuestionKind = "approve_call"   // a call that has not run
	ApproveChange QuestionKind = "approve_change" // what an action made of the draft
	NeedAnswer    QuestionKind = "answer"         // the model's own question
)

// Response is a person's word on a Question.
type Response struct {
	Goal string `json:"goal"`
	// Question and Digest repeat the question's.
	Question int    `json:"question"`
	Digest   Digest `json:"digest"`
	Choice   Choice `json:"choice"`
	// Text is the answer, or the reason for a rejection. It may have MaxResponse bytes.
	Text string `json:"text,omitempty"`
}

// MaxResponse bounds a response's text.
const MaxResponse = 4000

// Choice is what became of a question.
type Choice string

// The choices. Only the planner makes the last.
const (
	Approve Choice = "approve"
	Reject  Choice = "reject"
	Tell    Choice = "answer"
	Expire  Choice = "expire"
)

// Takes reports whether a person may make a choice on the question.
func (q Question) Takes(choice Choice) bool {
	return choice == Reject || (choice == Tell && q.Kind == NeedAnswer) || (choice == Approve && q.Kind != NeedAnswer)
}
