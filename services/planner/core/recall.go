package core

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxRemembered is enough readings for the checks of a few trees.
const maxRemembered = 64

// rememberedReading is a reading that the goal already has. The planner keeps it because a verifier's
// cache is that verifier's own, and the same measurement may go to another one next time.
type rememberedReading struct {
	request     int
	measurement contracts.Digest
	reading     contracts.Reading
	// isEarly says that the reading was taken before its tree was offered, and so is still news then.
	isEarly bool
}

// identify returns a digest that is the same for the same measurement of the same tree, however that tree is packed.
func identify(m contracts.Measurement) contracts.Digest {
	m.Snapshot = contracts.Snapshot{Tree: m.Snapshot.Tree}
	return contracts.DigestOf([]byte(contracts.JSONOf(m)))
}

// remember keeps a lasting reading. They are kept in the order of their requests, so that the order of the replies changes nothing.
func (s *State) remember(ask Ask, reading contracts.Reading) {
	if !reading.Lasting {
		return
	}
	all := lists.Plus(s.readings, rememberedReading{
		request:     ask.ID,
		measurement: identify(*ask.Measurement),
		reading:     reading,
		isEarly:     s.judging(ask.Place).IsEarly(*ask.Measurement),
	})
	slices.SortFunc(all, func(a, b rememberedReading) int { return a.request - b.request })
	s.readings = lists.Last(all, maxRemembered)
}

// recall returns the reading of a measurement that has been taken before, and whether there is one.
func (s State) recall(m contracts.Measurement) (contracts.Reading, bool) {
	id := identify(m)
	remembered, found := lists.Find(s.readings, func(r rememberedReading) bool { return r.measurement == id })
	reading := remembered.reading
	if !remembered.isEarly {
		reading.Cached = true
		reading.Took = 0
	}
	return reading, found
}

// measure asks for a measurement. If the goal remembers the reading, it answers the request itself, so that no verifier sees it.
func (d *decider) measure(at contracts.Place, m contracts.Measurement) {
	if !d.hasRoomForRequest() {
		return
	}
	d.request(at, contracts.Asked{Job: contracts.Verify.Name, Measurement: &m})
	if reading, found := d.recall(m); found {
		d.emit(contracts.Event{Place: at, Request: d.Requests, Measured: &reading})
	}
}
