package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/rules"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

const (
	// maxCluster is the most targets, and the most vetoes, that get a direction.
	maxCluster = 10
	maxVetoes  = 50

	mergeDirection = "Your work and that of the other steps disagree here. " +
		"Read both, and make them agree without undoing either. Leave no conflict marks."
)

// packetOf returns what an actuator is told about a tree: the vetoes, where to start, and what to do there.
func packetOf(d decision) contracts.Packet {
	packet := contracts.Packet{
		Format:  contracts.Format,
		Verdict: d.verdict,
		Why:     d.why,
		Energy:  d.scale().Energy(d.Candidate.Residuals...),
	}
	var directions []contracts.Direction
	vetoes := d.rules.Vetoes
	if len(vetoes) > maxVetoes {
		// Many vetoes of one cause must not hide those of another.
		vetoes = firstOfEach(vetoes, func(v contracts.Veto) string { return string(v.Kind) + v.Detail })
		vetoes = firstOfEach(vetoes, func(v contracts.Veto) string { return string(v.Kind) })[:maxVetoes]
	}
	for i, veto := range vetoes {
		veto.Subject = clip.Middle(veto.Subject, survey.MaxSubject)
		packet.Vetoes = append(packet.Vetoes, veto)
		if i < maxCluster {
			directions = append(directions, contracts.Direction{Subject: veto.Subject, Instruction: rules.AdviceFor(veto.Kind).ToActuator})
		}
	}

	c := correctionOf(d.assessment)
	packet.Cluster = d.tolerance.shown(c.cluster)
	packet.Others = d.tolerance.shown(c.others)
	directions = append(directions, c.directions...)

	hasOtherObstacle := len(d.targets) == 0 && (d.verdict == contracts.Descent || d.verdict == contracts.NoDescent)
	if hasOtherObstacle {
		instruction := "Remove this obstacle: " + obstacleOf(d.assessment) + "."
		directions = append(directions, contracts.Direction{Subject: "the gate", Instruction: instruction})
	}
	packet.Directions = tidied(directions)
	return packet
}

// tidied clips some directions, and drops those that are empty or repeated.
func tidied(directions []contracts.Direction) (kept []contracts.Direction) {
	for _, d := range directions {
		d.Subject = clip.Line(d.Subject, survey.MaxSubject)
		d.Instruction = clip.Middle(d.Instruction, survey.MaxMessage)
		if d.Instruction != "" && !slices.Contains(kept, d) {
			kept = append(kept, d)
		}
	}
	return kept
}

// correction says which targets to start with, and what to do about them.
type correction struct {
	cluster, others []survey.Residual
	directions      []contracts.Direction
}

// correctionOf takes the domain's own correction if it makes one, and else a direction for each target of the heaviest cluster.
func correctionOf(a assessment) correction {
	c := heaviestCluster(a.targets, a.scale())
	hooks := a.Domain
	if hooks.Packet != nil && len(a.targets) > 0 {
		if own := hooks.Packet(a.tolerance.shown(a.targets)); own != nil {
			c = c.overruled(*own, a.targets)
		}
	}
	for _, r := range a.tolerance.shown(c.cluster) {
		switch {
		case r.Class == contracts.InconsistencyClass:
			c.directions = lists.Plus(c.directions, contracts.Direction{Subject: r.Subject, Instruction: mergeDirection})
		case hooks.Packet == nil && hooks.Direct != nil:
			c.directions = lists.Plus(c.directions, contracts.Direction{Subject: r.Subject, Instruction: hooks.Direct(r)})
		}
	}
	return c
}

// overruled returns the correction with the domain's directions, and with its choice of where to start if it names any target.
func (c correction) overruled(own domain.Correction, targets []survey.Residual) correction {
	c.directions = lists.First(own.Directions, maxCluster)
	start := lists.First(own.Start, maxCluster)
	isChosen := func(r survey.Residual) bool { return slices.Contains(start, r.ID) }
	if !slices.ContainsFunc(targets, isChosen) {
		return c
	}
	c.cluster = lists.Only(targets, isChosen)
	c.others = lists.Without(targets, isChosen)
	slices.SortStableFunc(c.cluster, func(a, b survey.Residual) int { return slices.Index(start, a.ID) - slices.Index(start, b.ID) })
	return c
}

// heaviestCluster splits off the targets of one unit and class that together weigh most.
func heaviestCluster(targets []survey.Residual, scale survey.Scale) (c correction) {
	type group struct{ unit, class string }
	weights := map[group]float64{}
	var heaviest group
	for _, r := range targets {
		g := group{r.Unit, r.Class}
		weights[g] += scale.Energy(r)
		if weights[g] > weights[heaviest] {
			heaviest = g
		}
	}
	for _, r := range targets {
		if (group{r.Unit, r.Class}) == heaviest && len(c.cluster) < maxCluster {
			c.cluster = append(c.cluster, r)
		} else {
			c.others = append(c.others, r)
		}
	}
	return c
}
