package declarative

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// addBarrier adds what forbids a change, whatever the checks find. A domain must have a barrier, or say why it has none.
func (b *builder) addBarrier() {
	k := b.Barrier
	b.globs("barrier.protected", k.Protected)
	var channels []domain.Channel
	if len(k.Protected) > 0 {
		channels = append(channels, protecting(k.Protected))
	}
	if b.hooks.has("barrier") {
		channels = append(channels, b.breachByHook)
	}
	b.d.Barrier = domain.Barrier{Channels: channels, NotClaimed: k.NotClaimed}
	hasBarrier := len(channels) > 0
	hasExcuse := k.NotClaimed != ""
	b.require(hasBarrier != hasExcuse, "barrier", "needs protected paths or a barrier hook, or else the reason why it is not_claimed")
}

func (b *builder) breachByHook(path string, before, after []byte) *contracts.Breach {
	detail := answerOrFailure(call[string](b.hooks, "barrier", path, textOf(before), textOf(after)))
	if detail == "" {
		return nil
	}
	return &contracts.Breach{Path: path, Detail: detail}
}

// textOf returns a file's content as a hook gets it: as text, or as None if the file is absent.
func textOf(content []byte) *string {
	if content == nil {
		return nil
	}
	return new(string(content))
}

// protecting returns a channel that forbids any change to the paths that match.
func protecting(globs []string) domain.Channel {
	return func(path string, _, _ []byte) *contracts.Breach {
		if matches(globs, path) {
			return &contracts.Breach{Path: path, Detail: "the domain protects it", Protected: true, Always: true}
		}
		return nil
	}
}
