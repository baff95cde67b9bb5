package contracts

// EventKind says which fact an Event states. It is the JSON name of the pointer that is set, and is never stored itself.
//
// The linter checks that a switch on an EventKind with no default has a case for every kind.
type EventKind string

// There is one kind for each of an Event's pointers, named for the field.
const (
	EventOpened      EventKind = "opened"
	EventClocked     EventKind = "clocked"
	EventTargeted    EventKind = "targeted"
	EventPlanned     EventKind = "planned"
	EventEngaged     EventKind = "engaged"
	EventAsked       EventKind = "asked"
	EventThought     EventKind = "thought"
	EventDeferred    EventKind = "deferred"
	EventActed       EventKind = "acted"
	EventTold        EventKind = "told"
	EventCompacted   EventKind = "compacted"
	EventWaited      EventKind = "waited"
	EventResponded   EventKind = "responded"
	EventOpined      EventKind = "opined"
	EventOffered     EventKind = "offered"
	EventWanted      EventKind = "wanted"
	EventMeasured    EventKind = "measured"
	EventJudged      EventKind = "judged"
	EventPushed      EventKind = "pushed"
	EventEnded       EventKind = "ended"
	EventRemoved     EventKind = "removed"
	EventDrafted     EventKind = "drafted"
	EventSourced     EventKind = "sourced"
	EventInterpreted EventKind = "interpreted"
	EventProposed    EventKind = "proposed"
	EventAdopted     EventKind = "adopted"
	EventFlagged     EventKind = "flagged"
	EventDropped     EventKind = "dropped"
	EventMoved       EventKind = "moved"
	EventObserved    EventKind = "observed"
	EventReported    EventKind = "reported"
	EventHeard       EventKind = "heard"
	EventPaced       EventKind = "paced"
	EventBegan       EventKind = "began"
	EventQueued      EventKind = "queued"
	EventClimbed     EventKind = "climbed"
	EventParked      EventKind = "parked"
	EventChose       EventKind = "chose"
)

// Kind returns the kind of the pointer that is set. It returns "" if none is.
//
//nolint:gocyclo // This is a flat table, with one case for each pointer.
func (e Event) Kind() EventKind {
	switch {
	case e.Opened != nil:
		return EventOpened
	case e.Clocked != nil:
		return EventClocked
	case e.Targeted != nil:
		return EventTargeted
	case e.Planned != nil:
		return EventPlanned
	case e.Engaged != nil:
		return EventEngaged
	case e.Asked != nil:
		return EventAsked
	case e.Thought != nil:
		return EventThought
	case e.Deferred != nil:
		return EventDeferred
	case e.Acted != nil:
		return EventActed
	case e.Told != nil:
		return EventTold
	case e.Compacted != nil:
		return EventCompacted
	case e.Waited != nil:
		return EventWaited
	case e.Responded != nil:
		return EventResponded
	case e.Opined != nil:
		return EventOpined
	case e.Offered != nil:
		return EventOffered
	case e.Wanted != nil:
		return EventWanted
	case e.Measured != nil:
		return EventMeasured
	case e.Judged != nil:
		return EventJudged
	case e.Pushed != nil:
		return EventPushed
	case e.Ended != nil:
		return EventEnded
	case e.Removed != nil:
		return EventRemoved
	case e.Drafted != nil:
		return EventDrafted
	case e.Sourced != nil:
		return EventSourced
	case e.Interpreted != nil:
		return EventInterpreted
	case e.Proposed != nil:
		return EventProposed
	case e.Adopted != nil:
		return EventAdopted
	case e.Flagged != nil:
		return EventFlagged
	case e.Dropped != nil:
		return EventDropped
	case e.Moved != nil:
		return EventMoved
	case e.Observed != nil:
		return EventObserved
	case e.Reported != nil:
		return EventReported
	case e.Heard != nil:
		return EventHeard
	case e.Paced != nil:
		return EventPaced
	case e.Began != nil:
		return EventBegan
	case e.Queued != nil:
		return EventQueued
	case e.Climbed != nil:
		return EventClimbed
	case e.Parked != nil:
		return EventParked
	case e.Chose != nil:
		return EventChose
	}
	return ""
}
