package gate

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// account writes a decision down: for the planner, for the actuator that must act on it, and for the goal's result.
func account(c Case, d decision) Ruling {
	packet := packetOf(d)
	packet.Tried = c.Tried
	public := contracts.Decision{
		Verdict:  d.verdict,
		Why:      clip.Middle(d.why, survey.MaxMessage),
		Energy:   packet.Energy,
		Vetoes:   packet.Vetoes,
		Targets:  len(d.targets),
		Directed: len(packet.Directions) > 0,
		Drift:    driftOf(c, d.assessment),
	}
	public.Flaky, _ = fitting(d.Flaky, textSize)

	switch {
	case d.isRejection():
		public.Approval = d.approval
		public.Obstacles, _ = fitting(slices.Concat(packet.Cluster, packet.Others), residualSize)
		public.Unmeasured, _ = fitting(unmeasuredOf(d.assessment), unmeasuredSize)
		public.Failure = contracts.DigestOf(fmt.Append(nil, packet.Vetoes, public.Obstacles))
	case d.next != nil && c.Scope == nil:
		// A step's own checkpoint is not the goal's, so it has no account.
		public.Account = accountOfCheckpoint(d, packet)
		if d.verdict == contracts.HardPass && !d.isPartial {
			public.Outcome, public.Why = outcomeOf(d.Diff, public.Account.Findings)
		}
	}
	if d.outcome == contracts.NoChange {
		public.Outcome = contracts.NoChange
		public.Why = "The acceptance commands passed before any work."
	}
	return Ruling{Decision: public, Packet: packet, Standing: d.next}
}

// accountOfCheckpoint describes the goal's new checkpoint. It tolerates nothing for a step's sake.
func accountOfCheckpoint(d decision, packet contracts.Packet) *contracts.Account {
	if d.isPartial {
		d.assessment = assess(d.Goal, false, d.Trees)
		packet = packetOf(d)
	}
	return accountOf(d, d.next.Curve, packet.Directions)
}

// outcomeOf says what a hard pass amounts to.
func outcomeOf(diff contracts.Diff, found contracts.Findings) (outcome contracts.Outcome, why string) {
	switch {
	case len(diff.Changes) == 0:
		return contracts.NoChange, "Nothing was changed, and no check stands in the way."
	case len(found.Unconfirmed) == 0 && len(found.Fixed)+len(found.Witnesses) > 0:
		return contracts.Verified, passHeadline(found)
	default:
		return contracts.Unproven, passHeadline(found)
	}
}

// accountOf returns all that the evidence says about a tree, against the base.
func accountOf(d decision, curve []float64, directions []contracts.Direction) *contracts.Account {
	omitted := omissions{}
	components := map[string]float64{}
	for _, r := range d.Candidate.Residuals {
		component := d.scale().Weight(r.Class).Component
		components[component] = survey.Rounded(components[component] + d.scale().Energy(r))
	}
	tolerated := lists.Only(d.Candidate.Residuals, d.tolerance.allows)
	residuals := slices.Concat(lists.Without(d.Candidate.Residuals, d.tolerance.allows), tolerated)

	var files, dependencies, frozen, toleratedSubjects []string
	for _, change := range d.Diff.Changes {
		files = append(files, change.Path)
		dependencies = append(dependencies, change.Dependencies...)
	}
	for _, check := range d.Spec.Checks {
		frozen = append(frozen, check.Frozen...)
	}
	for _, r := range tolerated {
		toleratedSubjects = append(toleratedSubjects, r.Subject)
	}
	proof := proofOf(d.Spec, d.Trees, d.rules.Unproving)
	notes := slices.Concat(d.Spec.Notes, d.Candidate.Notes, d.rules.Notes, proof.notes, sparingNotes(d.Base))

	return &contracts.Account{
		Components: components,
		Directions: directions,
		Residuals:  fit(omitted, "residuals", d.tolerance.shown(residuals), residualSize),
		Findings: contracts.Findings{
			Energy:       contracts.Energy{Before: curve[0], After: curve[len(curve)-1], Curve: curve},
			Tests:        contracts.TestCounts{Before: d.Base.Counts(), After: d.Candidate.Counts()},
			Fixed:        omitted.fitTexts("fixed", proof.fixed),
			Witnesses:    omitted.fitTexts("witnesses", proof.witnesses),
			Tolerated:    omitted.fitTexts("tolerated", toleratedSubjects),
			Waivers:      omitted.fitTexts("waivers", d.rules.Waivers),
			Files:        omitted.fitTexts("files", files),
			Notes:        omitted.fitTexts("notes", notes),
			Frozen:       omitted.fitTexts("frozen", frozen),
			Dependencies: omitted.fitTexts("dependencies", dependencies),
			Unconfirmed:  omitted.fitTexts("unconfirmed", d.unconfirmed),
			Unmeasured:   fit(omitted, "unmeasured", unmeasuredOf(d.assessment), unmeasuredSize),
			Coverage:     d.coverage,
			Tolerances:   fit(omitted, "tolerances", summarise(tolerated), toleranceSize),
			Omitted:      omitted,
			Sandbox:      d.Candidate.Sandbox,
		},
	}
}
