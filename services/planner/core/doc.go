// Package core is the planner's logic: three pure functions over a goal's state.
//
//	Decide(state, input) → events     policy, which is never run on replay
//	Apply(state, event)  → state      bookkeeping
//	Pending(state)       → requests   everything that was asked and is unanswered
//
// Nothing here reads a clock, draws a random number or does I/O. The planner stores the events that
// Decide returns, applies them, and publishes what is Pending. So a goal can be rebuilt from its events alone.
//
// # An example
//
// Each file in testdata is a transcript, where a line that starts with > is an input and the lines
// under it are the events that follow. Here a model's edit has just been carried out, and the gate rejects it:
//
//	> tool wrong
//	  acted #9, draft wrong
//	  told output call-8.0
//	  offered wrong for gate
//	  asked #10 score
//	> score no_descent
//	  judged #10 no_descent
//	  told correction call-8.1
//	  asked #11 model, 800 tokens reserved
//
// # Words
//
//	step        a part of the goal that one actuator at a time works on; a small goal has one
//	actuator    what changes files: the mechanical fixers, a model, an outside agent or a patch
//	reader      an actuator that can read the goal, which is a model or an outside agent
//	branch      one line of work on a step; the first is the step's main line
//	round       further branches, which a stuck step tries side by side
//	target      a failure of the base that the goal is about, and must remove
//	draft       the tree that a branch is changing
//	checkpoint  the best tree that the gate has accepted
//	trunk       the checkpoint of a goal with several steps, into which each step is merged
//	place       where something happens: at the goal itself, at a step, or at a branch
//
// Start with Decide in decide.go, which says what the other files do, and with testdata/correction.txt.
// The phases of a step and of a branch are in phase.go.
package core
