package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// supply hands out the evidence that came with a case, and lists what was asked for and is not there yet.
// The stages ask for all that they can before they stop, so that it is measured side by side.
type supply struct {
	have map[string]contracts.Evidence
	// shards is the number of runs into which a check of tests is split.
	shards  int
	missing []contracts.Measurement
}

// request returns a measurement's evidence, or else adds it to what is needed.
func (s *supply) request(m contracts.Measurement) (e contracts.Evidence, found bool) {
	if s.splits(m) {
		return s.requestInShards(m)
	}
	key := m.Key()
	e, found = s.have[key]
	isAskedFor := func(other contracts.Measurement) bool { return other.Key() == key }
	if !found && !slices.ContainsFunc(s.missing, isAskedFor) {
		s.missing = append(s.missing, m)
	}
	return e, found
}

// isShort reports whether any request has gone unmet.
func (s *supply) isShort() bool { return len(s.missing) > 0 }

// needs returns the unmet requests. The tests take longest, so they come first.
func (s *supply) needs() []contracts.Measurement {
	runsTests := func(m contracts.Measurement) bool { return m.Check != nil && m.Check.Tests }
	return slices.Concat(lists.Only(s.missing, runsTests), lists.Without(s.missing, runsTests))
}

// splits reports whether a measurement is of a whole check that can be run in shards.
func (s *supply) splits(m contracts.Measurement) bool {
	isWhole := m.Shard.Of == 0 && len(m.Units) == 0 && len(m.Tests) == 0 && len(m.Cover) == 0 && m.Faults == nil
	return s.shards > 1 && m.Check != nil && m.Check.Divisible && !m.Check.Hidden && isWhole
}

func (s *supply) requestInShards(m contracts.Measurement) (whole contracts.Evidence, complete bool) {
	complete = true
	parts := make([]contracts.Evidence, s.shards)
	for i := range parts {
		m.Shard = contracts.Shard{Index: i, Of: s.shards}
		part, found := s.request(m)
		parts[i] = part
		complete = complete && found
	}
	return joinShards(parts), complete
}
