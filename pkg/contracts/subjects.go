package contracts

import (
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// The topics of a goal's life.
var (
	Submit = Topic[Submission]{pattern: "pawl.goals.submit"}
	// SubmitBatch is a second lane for Submit, so that one goal need not wait behind many.
	SubmitBatch = Topic[Submission]{pattern: "pawl.goals.batch"}
	Open        = Topic[Opened]{pattern: "pawl.goals.open"}
	Cancel      = Topic[Cancellation]{pattern: "pawl.goals.cancel"}
	Respond     = Topic[Response]{pattern: "pawl.goals.respond"}
	Reports     = Topic[StepReport]{pattern: "pawl.goals.step"}
	Observe     = Topic[DomainEvent]{pattern: "pawl.goals.event"}
	Events      = Topic[Record]{pattern: "pawl.events.<id>", tokens: func(r Record) string { return r.Goal }}
	Results     = Topic[Result]{pattern: "pawl.results.<id>", tokens: func(r Result) string { return r.ID }}
	Queries     = Topic[Query]{pattern: "pawl.ledger.query"}
)

// The jobs that the planner hands out.
var (
	Think  = newJob[Prompt, Thought]("model")
	Act    = newJob[Action, Effect]("tool")
	Verify = newJob[Measurement, Reading]("verify")
	Score  = newJob[Case, Ruling]("score")
	Push   = newJob[Delivery, Pushed]("push")
)

// DeadLetters is the prefix of the subjects that hold undeliverable messages.
// The rest of such a subject is the one that the message was first sent on.
const DeadLetters = "pawl.dead."

// Description documents one topic.
type Description struct {
	Name, Subject, From, To string

	message reflect.Type
}

// Topics describes every topic, in the order that a goal meets them.
func Topics() []Description {
	return []Description{
		Submit.describe("submission", "client", "detector"),
		SubmitBatch.describe("batch-submission", "client", "detector"),
		Open.describe("opened", "detector", "planner"),
		Score.Requests.describe("score-request", "planner", "scorer"),
		Score.Replies.describe("score-reply", "scorer", "planner"),
		Verify.Requests.describe("verify-request", "planner", "verifier"),
		Verify.Replies.describe("verify-reply", "verifier", "planner"),
		Think.Requests.describe("model-request", "planner", "planner's model pool"),
		Think.Replies.describe("model-reply", "planner's model pool", "planner"),
		Act.Requests.describe("tool-request", "planner", "toolexec"),
		Act.Replies.describe("tool-reply", "toolexec", "planner"),
		Push.Requests.describe("push-request", "planner", "detector"),
		Push.Replies.describe("push-reply", "detector", "planner"),
		Respond.describe("response", "client", "planner"),
		Reports.describe("step-report", "client", "planner"),
		Observe.describe("domain-event", "client", "planner"),
		Cancel.describe("cancellation", "client", "planner"),
		Events.describe("record", "planner", "ledger, client"),
		Results.describe("result", "planner", "client, workers"),
		Queries.describe("query", "client", "ledger"),
	}
}

// Schema returns the JSON Schema of the topic's message.
func (d Description) Schema() (*jsonschema.Schema, error) {
	schema, err := SchemaOf(d.message)
	if err != nil {
		return nil, fmt.Errorf("schema of %s: %w", d.Name, err)
	}
	schema.Title = d.Subject
	return schema, nil
}

// SchemaOf returns the JSON Schema of a type, which may hold this package's.
func SchemaOf(t reflect.Type) (*jsonschema.Schema, error) {
	return jsonschema.ForType(t, &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[Duration](): {Type: "string"}, reflect.TypeFor[JSON](): {}},
	})
}
