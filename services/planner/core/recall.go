package core

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// maxLasting is enough for the checks of a few trees.
const maxLasting = 64

// known is a reading that the goal already has. Only the verifier that took it would know it again.
type known struct {
	request     int
	measurement contracts.Digest
	reading     contracts.Reading
}

func identify(m contracts.Measurement) contracts.Digest {
	m.Snapshot = contracts.Snapshot{Tree: m.Snapshot.Tree}
	return contracts.DigestOf([]byte(contracts.JSONOf(m)))
}

// remember keeps the readings in the order of their requests, so that the order of the replies changes nothing.
func (s *State) remember(ask Ask, reading contracts.Reading) {
	if reading.Lasting {
		all := append(slices.Clone(s.lasting), known{ask.ID, identify(*ask.Measurement), reading})
		slices.SortFunc(all, func(a, b known) int { return a.request - b.request })
		s.lasting = all[max(len(all)-maxLasting, 0):]
	}
}

// measure asks a verifier, unless the goal has the answer.
func (d *decider) measure(at contracts.Place, m contracts.Measurement) {
	before := d.Requests
	d.request(at, contracts.Asked{Job: contracts.Verify.Name, Measurement: &m})
	if d.Requests == before {
		return
	}
	id := identify(m)
	if i := slices.IndexFunc(d.lasting, func(k known) bool { return k.measurement == id }); i >= 0 {
		reading := d.lasting[i].reading
		reading.Cached = true
		reading.Took = 0
		d.emit(contracts.Event{Place: at, Request: d.Requests, Measured: &reading})
	}
}
