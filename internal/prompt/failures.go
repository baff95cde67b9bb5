package prompt

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// maxFailures are listed one by one. The rest are counted by file, which a pattern can name as well.
	maxFailures = 80
	maxFiles    = 200
	maxCause    = 400
)

// Failures returns the conversation in which a model chooses a goal's targets, from the packet that lists the base's failures.
func (s Speaker) Failures(packet contracts.Packet) []contracts.Message {
	failures := slices.Concat(packet.Cluster, packet.Others)
	// A goal is far more often about a test than about a linter's finding, which can be many.
	isTest := func(r contracts.Residual) bool { return r.Subject != r.Path }
	failures = slices.Concat(lists.Only(failures, isTest), lists.Without(failures, isTest))

	shown := lists.First(failures, maxFailures)
	counts := map[string]int{}
	for _, r := range failures[len(shown):] {
		counts[placeOf(r)]++
	}
	showCount := func(place string) string { return fmt.Sprintf("%s: %d", place, counts[place]) }
	places := lists.First(slices.Sorted(maps.Keys(counts)), maxFiles)
	rest := list(fmt.Sprintf("\nAnd %d more, by file:\n", len(failures)-len(shown)), places, showCount)
	return s.Render(Targets, Values{"findings": list("", shown, showFailure) + rest})
}

func showFailure(r contracts.Residual) string {
	return fmt.Sprintf("%s\n  found by %s in %s: %s", r.Subject, r.Sensor, placeOf(r), clip.Line(r.Message, maxCause))
}

func placeOf(r contracts.Residual) string {
	if r.Path == "" {
		return r.Subject
	}
	return r.Path
}
