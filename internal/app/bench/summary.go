package bench

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Estimate is a value with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Rate is a count among some trials.
type Rate struct {
	Count int `json:"count"`
	Of    int `json:"of"`
	Estimate
}

// Summary is what the trials of one arm come to.
type Summary struct {
	Arm    Arm  `json:"arm"`
	Solved Rate `json:"solved"`
	// FalseDone counts, among the trials that said done, those that the oracle fails. FalseVerified does so among the verified.
	FalseDone     Rate  `json:"false_done"`
	FalseVerified *Rate `json:"false_verified,omitempty"`
	// Tokens and Seconds are means for a trial. An outside agent's tokens are not known.
	Tokens  *Estimate `json:"tokens"`
	Seconds Estimate  `json:"seconds"`
}

// Summarise returns a summary of each arm that has trials.
func Summarise(trials []Trial) []Summary {
	summaries := []Summary{}
	for _, arm := range []Arm{Governed, Ungoverned} {
		own := lists.Only(trials, func(t Trial) bool { return t.Arm == arm })
		if len(own) > 0 {
			summaries = append(summaries, summariseArm(arm, own))
		}
	}
	return summaries
}

func summariseArm(arm Arm, trials []Trial) Summary {
	isUnsolved := func(t Trial) bool { return !t.Solved }
	saidDone := lists.Only(trials, func(t Trial) bool { return t.Done })
	s := Summary{
		Arm:       arm,
		Solved:    rate(trials, func(t Trial) bool { return t.Solved }),
		FalseDone: rate(saidDone, isUnsolved),
		Seconds:   mean(trials, func(t Trial) float64 { return t.Seconds }),
	}
	if arm == Governed {
		verified := lists.Only(trials, func(t Trial) bool { return t.Outcome == contracts.Verified })
		s.FalseVerified = new(rate(verified, isUnsolved))
	}
	if !slices.ContainsFunc(trials, func(t Trial) bool { return t.Usage.Unknown }) {
		s.Tokens = new(mean(trials, func(t Trial) float64 { return float64(t.Usage.Tokens()) }))
	}
	return s
}

func byTask(trials []Trial) (groups [][]Trial) {
	tasks := map[string][]Trial{}
	for _, t := range trials {
		tasks[t.Task] = append(tasks[t.Task], t)
	}
	for _, id := range slices.Sorted(maps.Keys(tasks)) {
		groups = append(groups, tasks[id])
	}
	return groups
}

// rate returns the share of some trials for which a condition holds, with Wilson's interval.
// Repeats of a task are not independent, so they do not narrow it.
func rate(trials []Trial, holds func(Trial) bool) Rate {
	r := Rate{Count: len(lists.Only(trials, holds)), Of: len(trials), Estimate: Estimate{High: 1}}
	if r.Of == 0 {
		return r
	}
	const z = 1.96
	p := float64(r.Count) / float64(r.Of)
	n := float64(len(byTask(trials)))
	centre := p + z*z/(2*n)
	half := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	r.Estimate = Estimate{p, max((centre-half)/scale, 0), min((centre+half)/scale, 1)}
	return r
}

// mean returns the mean of some measure of the trials. Its interval comes from drawing the tasks again at random: a percentile bootstrap.
func mean(trials []Trial, of func(Trial) float64) Estimate {
	average := func(trials []Trial) (sum float64) {
		for _, t := range trials {
			sum += of(t)
		}
		return sum / float64(len(trials))
	}
	const draws = 2000
	tasks := byTask(trials)
	random := rand.New(rand.NewPCG(1, 1))
	means := make([]float64, draws)
	for i := range means {
		var sample []Trial
		for range tasks {
			sample = append(sample, tasks[random.IntN(len(tasks))]...)
		}
		means[i] = average(sample)
	}
	slices.Sort(means)
	return Estimate{average(trials), means[draws/40], means[draws-1-draws/40]}
}

// String returns the rate as in "3/10 (11–60%)".
func (r Rate) String() string {
	if r.Of == 0 {
		return "0/0"
	}
	return fmt.Sprintf("%d/%d (%.0f–%.0f%%)", r.Count, r.Of, 100*r.Low, 100*r.High)
}
