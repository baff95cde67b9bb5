package core

import (
	"errors"
	"fmt"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// MaxRepairs is how often a proposal goes back to the model with the validator's findings.
	MaxRepairs = 3
	// MaxClarifications is how many questions the model may ask about a request.
	MaxClarifications = 3
)

const planNeedsModel = "A plan needs a model. Set a provider's key, name one with --model or --plan-model, " +
	"or write the plan yourself and give it with --plan-file."

// stageTools names the tool with which the planning model answers at each stage.
var stageTools = map[contracts.Stage]string{
	contracts.StageInterpret: contracts.ToolInterpret,
	contracts.StagePlan:      contracts.ToolPlan,
	contracts.StageAssess:    contracts.ToolAssess,
	contracts.StageReplan:    contracts.ToolPatch,
}

// rulesAndWorld returns what a proposal is validated against. Both have all that the goal has heard, while a result holds only the latest.
func (d *decider) rulesAndWorld() (plan.Rules, contracts.World) {
	rules := d.rules
	rules.Later = d.laterSources(d.Observations)
	world := d.world()
	world.Observations = d.Observations
	return rules, world
}

// startPlanning gets a graph its first plan. Unless the user wrote one, the planning model first interprets the request, and then plans.
func (d *decider) startPlanning() {
	switch {
	case d.Terms.Graph.Written:
		if err := d.proposeFirstPlan(d.rules.Spec.PlanFile); err != nil {
			d.end(contracts.Errored, contracts.ReasonInvalidGoal, "The plan is not valid:\n"+err.Error())
		}
	case d.hasModelFor(contracts.Planning):
		d.startDrafting(contracts.Drafted{Stage: contracts.StageInterpret})
	default:
		d.stop(contracts.ReasonNeedsModel, planNeedsModel)
	}
}

// startDrafting starts a new conversation with the planning model. Each stage has its own.
func (d *decider) startDrafting(drafted contracts.Drafted) {
	d.emit(contracts.Event{Drafted: &drafted})
	d.tell(atGoal, contracts.Entry{Kind: contracts.EntryBrief, Blob: d.Trunk.Decision.Packet})
}

func (d *decider) advancePlanning() {
	if d.Result.World == nil || d.isBusyAt(atGoal) {
		return
	}
	switch {
	case d.Drafting == nil:
		d.advanceReplanning()
	case d.Drafting.Case.Question != "":
		// The model has asked a person something, and waits for the answer.
	case d.Drafting.hasCallToAnswer():
		d.readNext()
	default:
		d.askModel(atGoal, contracts.Planning)
	}
}

// onPlanningReply takes the planning model's reply, or sends it back with what is wrong. Only its first call counts.
func (d *decider) onPlanningReply(ask Ask, thought contracts.Thought) {
	if d.isReading(thought) {
		d.onReading(ask, thought)
		return
	}
	var call contracts.Intent
	if len(thought.Calls) > 0 {
		call = thought.Calls[0]
		// The message has the arguments, and a plan is too large to record twice.
		recorded := call
		recorded.Value = ""
		thought.Calls = []contracts.Intent{recorded}
	}
	thought.Failure = planningFailure(thought, call)
	d.emit(contracts.Event{Request: ask.ID, Thought: &thought})
	if thought.Failure != nil {
		d.abandonDrafting(*thought.Failure)
		return
	}

	if thought.CutOff {
		d.sendBack(errors.New("the reply reached the limit on output and was cut off: think more briefly, and write less"))
		return
	}
	if err := d.takeProposal(call); err != nil {
		d.sendBack(err)
	}
}

// repairs counts the replies that have been sent back to the planning model in this conversation.
func (s State) repairs() int {
	return len(lists.Only(s.Drafting.Transcript, func(e contracts.Entry) bool { return e.Kind == contracts.EntryFindings }))
}

// sendBack tells the planning model what is wrong with its reply, unless it has had all of its repairs.
func (d *decider) sendBack(err error) {
	if d.repairs() >= MaxRepairs {
		message := fmt.Sprintf("The model's proposal was still not valid after %d repairs:\n%s", MaxRepairs, err)
		d.abandonDrafting(contracts.Failure{Reason: contracts.ReasonGaveUp, Message: message})
		return
	}
	d.answerCall(atGoal, contracts.Entry{Kind: contracts.EntryFindings, Text: err.Error()})
}

// planningFailure says why the planning model's conversation cannot go on after a reply, or returns nil.
func planningFailure(thought contracts.Thought, call contracts.Intent) *contracts.Failure {
	switch {
	case call.Tool == contracts.ToolGiveUp:
		return &contracts.Failure{Reason: contracts.ReasonGaveUp, Message: gaveUp(call)}
	case thought.Overflow:
		return &contracts.Failure{Reason: contracts.ReasonBudget, Message: promptTooLong}
	default:
		return thought.Failure
	}
}

// takeProposal acts on the planning model's call. If it returns an error, that is for the model to read, and nothing was emitted.
func (d *decider) takeProposal(call contracts.Intent) error {
	stage := d.Drafting.Case.Stage
	if call.Malformed {
		return errors.New("the call's arguments were not one complete JSON object")
	}
	if stage == contracts.StageInterpret && call.Tool == contracts.ToolClarify {
		return d.takeQuestion(call.Words)
	}
	if call.Tool == stageTools[stage] {
		switch stage {
		case contracts.StageInterpret:
			return d.takeInterpretation(call.Value)
		case contracts.StagePlan:
			return d.proposeFirstPlan(call.Value)
		case contracts.StageAssess:
			return d.takeAssessment(call.Value)
		case contracts.StageReplan:
			return d.proposePatch(call.Value)
		}
	}
	return fmt.Errorf("reply with one call of the tool %s", stageTools[stage])
}

// abandonDrafting ends a conversation that led nowhere. A plan that is in force stays so.
func (d *decider) abandonDrafting(failure contracts.Failure) {
	switch {
	case d.hasPlan():
		d.drop(d.Drafting.Case.Cause, failure.Message)
	case failure.Message == promptTooLong && d.Terms.Graph.Optional:
		// The model may have read too much, and a step's conversation can be compacted.
		d.planOneStep()
	case failure.Reason != contracts.ReasonGaveUp:
		d.fail(failure)
	case d.Terms.Graph.Optional:
		d.planOneStep()
	default:
		d.stop(failure.Reason, failure.Message)
	}
}

// takeQuestion has the planning model's question put to a person.
func (d *decider) takeQuestion(question string) error {
	if question == "" || len(d.Answers) >= MaxClarifications {
		return fmt.Errorf("no such question can be put: go by what you have, and call %s", contracts.ToolInterpret)
	}
	d.emit(contracts.Event{Drafted: &contracts.Drafted{Stage: contracts.StageInterpret, Question: question}})
	return nil
}

// onClarification starts the planning again, with what a person said as one more source. That is empty if they gave no answer.
func (d *decider) onClarification(asked string, choice contracts.Choice, text string) {
	answer := contracts.Source{Name: fmt.Sprint("answer-", len(d.Answers)+1), Asked: clip.Line(asked, maxCause)}
	if choice == contracts.Tell {
		answer.Text = text
	}
	d.emit(contracts.Event{Sourced: &answer})
	d.startDrafting(contracts.Drafted{Stage: contracts.StageInterpret})
}

func (d *decider) takeInterpretation(interpretation contracts.JSON) error {
	rules, _ := d.rulesAndWorld()
	if err := rules.Interpretation(interpretation); err != nil {
		return err
	}
	d.emit(contracts.Event{Interpreted: &interpretation})
	d.startDrafting(contracts.Drafted{Stage: contracts.StagePlan})
	return nil
}

func (d *decider) proposeFirstPlan(document contracts.JSON) error {
	rules, world := d.rulesAndWorld()
	proposal, err := rules.First(document, world)
	if err != nil {
		return err
	}
	// Once the user has said what was wrong with the plan that they wrote, the next one is the model's.
	isUsersOwn := d.Terms.Graph.Written && len(d.Answers) == 0
	switch {
	case d.Terms.Graph.Review:
		proposal.Mode = contracts.Confirm
	case isUsersOwn:
		proposal.Mode = contracts.Automatic
	}
	return d.propose(proposal)
}
