package gate

import (
	"math"
	"slices"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// audit takes the domain's own word on what the checks saw.
func (j *judge) audit() {
	if j.Audit == nil {
		return
	}
	audit := j.Audit(domain.Comparison{Base: j.Standing.Base.Marks, Candidate: j.candidate.Marks, Gone: j.shown(j.vanished())})
	for _, veto := range audit.Vetoes {
		veto.Detail = clip.Middle(veto.Detail, maxMessage)
		j.vetoes = append(j.vetoes, veto)
	}
	j.unconfirmed, j.notes = audit.Unconfirmed, append(j.notes, audit.Notes...)
}

// drift measures the candidate against its proposal. A vector that is short counts as zero in the rest.
func (j *judge) drift() *contracts.Drift {
	if j.Geometry == nil || j.Purpose != contracts.ForGate {
		return nil
	}
	proposal := domain.Proposed{Summary: j.Summary, Residuals: j.shown(j.Standing.Checkpoint.Residuals)}
	for _, change := range j.diff.Changes {
		proposal.Paths = append(proposal.Paths, change.Path)
	}
	proposed, realized := j.Geometry.Proposed(proposal), j.Geometry.Realized(j.shown(j.candidate.Residuals))
	apart := make([]float64, max(len(proposed), len(realized)))
	copy(apart, proposed)
	for i, x := range realized {
		apart[i] -= x
	}
	var distance float64
	for _, x := range apart {
		distance = math.Hypot(distance, x)
	}
	if distance = rounded(distance); math.IsNaN(distance) || math.IsInf(distance, 0) {
		return nil
	}
	return &contracts.Drift{Distance: distance, Bound: j.Geometry.Bound}
}

// correction returns where to start and what to do: the domain's own packet, or else a direction for each of the dominant cluster.
func (j *judge) correction(targets []Finding) (cluster, others []Finding, directions []contracts.Direction) {
	cluster, others = j.dominant(targets)
	var own *domain.Correction
	if j.Correct != nil && len(targets) > 0 {
		own = j.Correct(j.shown(targets))
	}
	if own != nil {
		chosen := func(f Finding) bool { return slices.Contains(own.Start[:min(len(own.Start), maxCluster)], f.ID) }
		if directions = own.Directions[:min(len(own.Directions), maxCluster)]; slices.ContainsFunc(targets, chosen) {
			cluster, others = slices.DeleteFunc(slices.Clone(targets), func(f Finding) bool { return !chosen(f) }), slices.DeleteFunc(slices.Clone(targets), chosen)
			slices.SortStableFunc(cluster, func(a, b Finding) int { return slices.Index(own.Start, a.ID) - slices.Index(own.Start, b.ID) })
		}
	}
	for _, r := range j.shown(cluster) {
		switch {
		case r.Class == contracts.InconsistencyClass:
			directions = append(slices.Clip(directions), contracts.Direction{Subject: r.Subject, Instruction: mergeDirection})
		case j.Correct == nil && j.Direct != nil:
			directions = append(directions, contracts.Direction{Subject: r.Subject, Instruction: j.Direct(r)})
		}
	}
	return cluster, others, directions
}

const mergeDirection = "Your work and that of the other steps disagree here. Read both, and make them agree without undoing either. Leave no conflict marks."
