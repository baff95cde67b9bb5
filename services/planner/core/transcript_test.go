package core_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/planner/core"
	"github.com/pawl-dev/pawl/services/planner/internal/transcript"
)

var update = flag.Bool("update", false, "rewrite the transcripts' events")

func eachTranscript(t *testing.T, test func(t *testing.T, path, text string, played transcript.Played)) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			played, err := transcript.Play(string(text), "goal")
			require.NoError(t, err)
			test(t, path, string(text), played)
		})
	}
}

func deliver(s core.State, in core.Input) core.State {
	for _, e := range core.Decide(s, in) {
		s = core.Apply(s, e, in.Now)
	}
	return s
}

func TestTranscripts(t *testing.T) {
	eachTranscript(t, func(t *testing.T, path, text string, played transcript.Played) {
		if *update {
			text = played.Text
			require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		}
		require.Equal(t, text, played.Text)
		require.True(t, played.Final.Ended())
	})
}

func TestAnOpenGoalHasWorkPendingAndOldStatesNeverChange(t *testing.T) {
	eachTranscript(t, func(t *testing.T, _, _ string, played transcript.Played) {
		var s core.State
		for _, in := range played.Inputs {
			before, err := json.Marshal(s)
			require.NoError(t, err)
			next := deliver(s, in)
			after, err := json.Marshal(s)
			require.NoError(t, err)
			require.Equal(t, string(before), string(after))

			isIdle := next.Ended() || next.Queued() || next.Result.Outcome == contracts.Waiting
			require.Equal(t, isIdle, len(core.Pending(next)) == 0 && len(next.Outages.Deferrals) == 0)
			require.LessOrEqual(t, len(core.Pending(next)), core.MaxOutstanding)
			s = next
		}
	})
}

// Messages are delivered at least once and in any order. Each run adds copies
// of messages from anywhere in the goal's life, and swaps concurrent answers.
func TestTranscriptsHoldWithMessagesDuplicatedAndReordered(t *testing.T) {
	eachTranscript(t, func(t *testing.T, _, _ string, played transcript.Played) {
		messages := lists.Without(played.Inputs, func(in core.Input) bool {
			return in.Open == nil && (in.Answer == nil || in.Answer.Failure != nil)
		})
		for seed := range uint64(100) {
			random := rand.New(rand.NewPCG(seed, 0))
			var s core.State
			for _, in := range shuffleReadings(random, played.Inputs) {
				s = deliver(s, in)
				if !in.Resume {
					require.Empty(t, core.Decide(s, in), "seed %d: a duplicate decided something", seed)
				}
				stray := messages[random.IntN(len(messages))]
				stray.Now = in.Now
				stray.Hold = true
				if stray.Answer == nil || stray.Answer.Reading != nil || !awaits(s, stray.Answer.Request) {
					s = deliver(s, stray)
				}
			}
			require.Equal(t, played.Final, s, "seed %d", seed)
		}
	})
}

func awaits(s core.State, request int) bool {
	return slices.ContainsFunc(s.Outstanding, func(ask core.Ask) bool { return ask.ID == request })
}

// shuffleReadings reorders each run of verifier replies, then repeats it, as a
// reply that overtook its own request would be asked for again.
func shuffleReadings(random *rand.Rand, inputs []core.Input) (shuffled []core.Input) {
	var run []core.Input
	for _, in := range inputs {
		if in.Answer != nil && in.Answer.Reading != nil {
			run = append(run, in)
			continue
		}
		random.Shuffle(len(run), func(i, j int) { run[i], run[j] = run[j], run[i] })
		shuffled = slices.Concat(shuffled, run, run, []core.Input{in})
		run = nil
	}
	return shuffled
}

func TestAnAnswerFromTheWrongJobIsIgnored(t *testing.T) {
	played, err := transcript.Play("> open patch\n> score needs build\n> verify build\n", "goal")
	require.NoError(t, err)
	forged := played.Inputs[2]
	forged.Answer = &core.Answer{Request: played.Final.Requests, Reading: forged.Answer.Reading}
	require.Empty(t, core.Decide(played.Final, forged))
}
