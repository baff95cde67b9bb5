package gate

import (
	"cmp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// joinShards returns the evidence of a whole check from that of its shards.
func joinShards(parts []contracts.Evidence) (whole contracts.Evidence) {
	var toolchains []string
	whole.Traced = true
	for _, part := range parts {
		toolchains = append(toolchains, part.Toolchain)
		whole.Units = append(whole.Units, part.Units...)
		whole.Tests = append(whole.Tests, part.Tests...)
		whole.Marks = append(whole.Marks, part.Marks...)
		whole.Reached = append(whole.Reached, part.Reached...)
		whole.Omitted = append(whole.Omitted, part.Omitted...)
		whole.Rewritten = append(whole.Rewritten, part.Rewritten...)
		whole.Traced = whole.Traced && part.Traced
		whole.Swallowed = whole.Swallowed || part.Swallowed
		whole.Seconds += part.Seconds
		whole.Dark = whole.Dark || part.Dark
		whole.Sandbox = part.Sandbox
		whole.Unbuilt = cmp.Or(whole.Unbuilt, part.Unbuilt)
		whole.Interrupted = cmp.Or(whole.Interrupted, part.Interrupted)
		whole.Unresolved = cmp.Or(whole.Unresolved, part.Unresolved)
		whole.Unavailable = cmp.Or(whole.Unavailable, part.Unavailable)
	}
	whole.Diagnostics = joinDiagnostics(parts)
	whole.Toolchain = strings.Join(lists.SortedSet(toolchains), " and ")
	return whole
}

// joinDiagnostics counts a diagnostic as often as any one shard has it, since each shard reports the errors in what it builds on.
func joinDiagnostics(parts []contracts.Evidence) (joined []contracts.Diagnostic) {
	most := map[contracts.Diagnostic]int{}
	for _, part := range parts {
		times := map[contracts.Diagnostic]int{}
		for _, d := range part.Diagnostics {
			times[d]++
			if times[d] > most[d] {
				most[d] = times[d]
				joined = append(joined, d)
			}
		}
	}
	return joined
}
