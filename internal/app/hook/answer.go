package hook

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// These limits are Pawl's own. Some agents have none, and the flag by which they report a loop cannot be relied on.
const (
	maxBlocksOfTree = 2
	// maxBlocksInARow is below the lowest limit of any agent, so that it is Pawl which ends a loop, and tells the user.
	maxBlocksInARow = 4
)

// voice turns results into answers for one agent.
type voice struct {
	agent Agent
	// program is the name by which the user runs Pawl.
	program string
}

// answer returns what a tree's result calls for, and notes that in the session.
func (v voice) answer(s *session, j *judgement, r contracts.Result) Answer {
	switch {
	case r.Outcome.ExitCode(false) == 0:
		j.IsSettled = true
		return Answer{Tell: v.doubts(r)}
	case r.Outcome != contracts.Rejected && r.Outcome != contracts.Partial:
		// A fault of the environment's may be mended, so the same tree is judged afresh at the next stop.
		s.forget(j)
		return Answer{Tell: v.noVerdict(r)}
	case r.Approval != nil:
		return v.answerApproval(s, j, r)
	case v.mayBlock(s, j):
		v.countBlock(s, j)
		return Answer{Block: v.mend(r, s.Referred)}
	default:
		j.IsSettled = true
		return Answer{Tell: v.letGo(r)}
	}
}

// answerApproval handles a change that passes but for its changes to tests, which are for the user to accept.
// An agent that made a test check less is first asked, once, to put it back.
func (v voice) answerApproval(s *session, j *judgement, r contracts.Result) Answer {
	weakenings := lists.Only(r.Vetoes, func(veto contracts.Veto) bool {
		checksLess := veto.Kind == contracts.TestWeakened || veto.Kind == contracts.TestLost
		return checksLess && !slices.Contains(s.Referred, veto.Subject)
	})
	isNew := func(veto contracts.Veto) bool { return !slices.Contains(s.Raised, v.agent.Name+" "+veto.Subject) }
	if slices.ContainsFunc(weakenings, isNew) && v.mayBlock(s, j) {
		v.countBlock(s, j)
		for _, veto := range weakenings {
			s.Raised = append(s.Raised, v.agent.Name+" "+veto.Subject)
		}
		return Answer{Block: v.restore(weakenings)}
	}
	j.IsSettled = true
	for _, veto := range r.Vetoes {
		s.Referred = lists.SortedSet(s.Referred, []string{veto.Subject})
	}
	return Answer{Tell: v.needsApproval(r)}
}

func (v voice) mayBlock(s *session, j *judgement) bool {
	return j.Blocks[v.agent.Name] < maxBlocksOfTree && s.InARow[v.agent.Name] < maxBlocksInARow
}

func (v voice) countBlock(s *session, j *judgement) {
	j.Blocks = j.Blocks.plusOne(v.agent)
	s.InARow = s.InARow.plusOne(v.agent)
}

func (b blocks) plusOne(agent Agent) blocks {
	if b == nil {
		b = blocks{}
	}
	b[agent.Name]++
	return b
}

func (s *session) forget(j *judgement) {
	for tree, other := range s.Trees {
		if other == j {
			delete(s.Trees, tree)
		}
	}
}

// withEarlier adds the verdict on an earlier tree to the answer for one that is still being judged.
func (a Answer) withEarlier(earlier Answer) Answer {
	if earlier.Block != "" {
		a.Block = "This is about the files as they were when you last stopped. " +
			"Your changes since then are still being judged.\n\n" + earlier.Block
	}
	if earlier.Tell != "" {
		a.Tell = strings.Join([]string{a.Tell, "This is the verdict on an earlier turn:", earlier.Tell}, "\n")
	}
	return a
}
