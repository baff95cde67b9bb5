package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	maxCluster = 10
	maxVetoes  = 50
	maxSubject = 500
)

var vetoDirections = map[contracts.VetoKind]string{
	contracts.Regression:  "This worked before your change. Make it work again without giving up the rest.",
	contracts.TestLost:    "Put the test back as it was, so that it runs, and make it pass by changing the code under test.",
	contracts.TestChanged: "Put the test and its data back as they were, and change the code under test. If the test itself is wrong, give up and say why.",
	contracts.Tampering:   "Take out the suppression, hook or setting, and remove the cause of the failure.",
	contracts.Barrier:     "Undo this part of the change. It will not be accepted.",
	contracts.Objection:   "Meet the objection by solving the problem in general, and not only for the inputs that the tests use.",
}

func (j *judge) packet(verdict contracts.Verdict, why string) contracts.Packet {
	p := contracts.Packet{Format: contracts.Format, Verdict: verdict, Why: why, Energy: j.energy(j.candidate.Residuals), Tried: j.Tried}
	direct := func(subject, instruction string) {
		d := contracts.Direction{Subject: clip.Line(subject, maxSubject), Instruction: clip.Middle(instruction, maxMessage)}
		if instruction != "" && !slices.Contains(p.Directions, d) {
			p.Directions = append(p.Directions, d)
		}
	}
	for i, veto := range j.vetoes[:min(len(j.vetoes), maxVetoes)] {
		veto.Subject = clip.Middle(veto.Subject, maxSubject)
		if p.Vetoes = append(p.Vetoes, veto); i < maxCluster {
			direct(veto.Subject, vetoDirections[veto.Kind])
		}
	}
	targets := j.targets()
	cluster, others, directions := j.correction(targets)
	p.Cluster, p.Others = j.shown(cluster), j.shown(others)
	for _, d := range directions {
		direct(d.Subject, d.Instruction)
	}
	if len(targets) == 0 && (verdict == contracts.Descent || verdict == contracts.NoDescent) {
		direct("the gate", "Remove this obstacle: "+j.obstacle()+".")
	}
	return p
}

// dominant splits off the targets of one unit and class that together weigh most.
func (j *judge) dominant(targets []Finding) (cluster, others []Finding) {
	type group struct{ unit, class string }
	weights := map[group]float64{}
	var heaviest group
	for i, f := range targets {
		g := group{f.Unit, f.Class}
		if weights[g] += j.energy(targets[i : i+1]); weights[g] > weights[heaviest] {
			heaviest = g
		}
	}
	for _, f := range targets {
		if (group{f.Unit, f.Class}) == heaviest && len(cluster) < maxCluster {
			cluster = append(cluster, f)
		} else {
			others = append(others, f)
		}
	}
	return cluster, others
}
