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
		own := where(trials, func(t Trial) bool { return t.Arm == arm })
		if len(own) == 0 {
			continue
		}
		unsolved := func(t Trial) bool { return !t.Solved }
		s := Summary{
			Arm: arm, Solved: rate(own, func(t Trial) bool { return t.Solved }), FalseDone: rate(where(own, func(t Trial) bool { return t.Done }), unsolved),
			Seconds: mean(own, func(t Trial) float64 { return t.Seconds }),
		}
		if arm == Governed {
			s.FalseVerified = new(rate(where(own, func(t Trial) bool { return t.Outcome == contracts.Verified }), unsolved))
		}
		if !slices.ContainsFunc(own, func(t Trial) bool { return t.Usage.Unknown }) {
			s.Tokens = new(mean(own, func(t Trial) float64 { return float64(t.Usage.Tokens()) }))
		}
		summaries = append(summaries, s)
	}
	return summaries
}

func where(trials []Trial, holds func(Trial) bool) []Trial {
	return lists.Without(trials, func(t Trial) bool { return !holds(t) })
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

// rate has Wilson's interval. Repeats of a task are not independent, so they do not narrow it.
func rate(trials []Trial, holds func(Trial) bool) Rate {
	r := Rate{Count: len(where(trials, holds)), Of: len(trials), Estimate: Estimate{High: 1}}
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

// mean has a percentile bootstrap's interval, over tasks.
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
