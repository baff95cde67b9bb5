package gate

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// decideMerge judges a merged tree against what its two sides promised together.
func decideMerge(c Case, evidence *supply) (decision, error) {
	trunk := c.Standing
	c.Standing = survey.Join(trunk, c.Alone, c.scale())
	if len(c.Conflicts) > 0 {
		return decideConflict(c), nil
	}
	e, err := examine(c, evidence)
	if err != nil || evidence.isShort() {
		return decision{}, err
	}
	e.trees = withRevealed(e.trees, c.scale())
	d := undecided(c, e)
	if len(d.targets) > 0 || len(d.rules.Vetoes) > 0 {
		return decideInconsistency(c, e, survey.IDs(d.targets)), nil
	}

	// The last point of the curve was only what was expected.
	standing := d.Standing
	standing.Curve = standing.Curve[:len(standing.Curve)-1]
	standing.Tree = trunk.Tree
	d.verdict = contracts.HardPass
	d.next = new(standing.Advanced(c.Candidate, d.Candidate, c.scale()))
	return d, nil
}

// decideConflict rejects a merge that git could not make. Nothing is measured.
func decideConflict(c Case) decision {
	const message = "both sides changed this file, and the changes conflict. " +
		"The draft has both between conflict marks or, if they cannot be marked, the other steps' version"
	merged := c.Standing.Checkpoint
	for _, path := range c.Conflicts {
		merged.Residuals = lists.Plus(merged.Residuals, inconsistency(path, path, message))
	}
	e := examination{trees: compare.Trees{Standing: c.Standing, Candidate: merged}}
	return rejectMerge(c, e, plural(len(c.Conflicts), "file is", "files are")+" in conflict")
}

// decideInconsistency rejects a merge that breaks what each side had working, and charges that as an inconsistency.
func decideInconsistency(c Case, e examination, isBroken map[string]bool) decision {
	residuals := slices.Clone(e.trees.Candidate.Residuals)
	for i, r := range residuals {
		if isBroken[r.ID] {
			residuals[i].Class = contracts.InconsistencyClass
			residuals[i].Message = r.Class + ": " + r.Message
		}
	}
	if len(isBroken) == 0 {
		veto := e.rules.Vetoes[0]
		residuals = append(residuals, inconsistency(veto.Subject, veto.Path, fmt.Sprintf("%s: %s", veto.Kind, veto.Detail)))
	}
	e.trees.Candidate.Residuals = residuals
	return rejectMerge(c, e, plural(max(len(isBroken), 1), "thing is", "things are")+" wrong only once they are merged")
}

func inconsistency(subject, path, message string) survey.Residual {
	return survey.Residual{Required: true, Residual: contracts.Residual{
		ID:        contracts.InconsistencyClass + "|" + subject,
		Class:     contracts.InconsistencyClass,
		Sensor:    "merge",
		Subject:   subject,
		Path:      path,
		Message:   message,
		Magnitude: 1,
	}}
}

// rejectMerge keeps the joined standing, so that the repair is held to what both sides promised.
func rejectMerge(c Case, e examination, what string) decision {
	d := undecided(c, e)
	d.verdict = contracts.NoDescent
	if len(e.rules.Vetoes) > 0 {
		d.verdict = contracts.Vetoed
	}
	d.why = fmt.Sprintf("A %s: the steps pass alone, but %s. The draft now holds the merged tree.", contracts.InconsistencyClass, what)
	d.next = &e.trees.Standing
	return d
}
