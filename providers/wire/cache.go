package wire

import "github.com/pawl-dev/pawl/pkg/contracts"

// nearBlocks is how far a cache entry may be behind the end of a request, and still be found for sure.
// Anthropic looks back 20 blocks from each breakpoint, and the margin is for a gateway that splits a turn in its own way.
const nearBlocks = 15

func breakpoint() object { return object{"type": "ephemeral"} }

// farCacheEntry returns the message that the previous request ended with, which is where that left its cache entry.
// It also reports whether so many blocks have followed that the entry needs a breakpoint of its own to be found.
func farCacheEntry(conversation []contracts.Message) (index int, isFar bool) {
	blocks := 0
	for i := len(conversation) - 1; i > 0; i-- {
		m := conversation[i]
		if m.Role != contracts.RoleAssistant {
			blocks++
			continue
		}
		// Beside its calls, a reply has some thinking and some text.
		blocks += max(len(nativeParts(m)), len(m.Calls)+2)
		if conversation[i-1].Role != contracts.RoleAssistant {
			return i - 1, blocks > nearBlocks
		}
	}
	return 0, false
}
