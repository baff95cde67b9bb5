package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const mostRepeats = 100

// Series is what all the trials of one run of the benchmark have in common.
type Series struct {
	// Subject names the model or the agent, and Settings is the digest of all its options and of the corpus's place.
	Subject  string
	Settings contracts.Digest
	arms     []Arm
	repeats  int
}

// NewSeries refuses settings under which a corpus cannot be measured fairly. The corpus is named by its real path.
func NewSeries(corpus string, settings contracts.Options, arms []string, repeats int) (Series, error) {
	s := Series{
		Subject:  redact.Text(cmp.Or(settings.Agent, settings.Model)),
		Settings: contracts.DigestOf([]byte(string(contracts.JSONOf(settings)) + corpus)),
		repeats:  repeats,
	}
	if repeats < 1 || repeats > mostRepeats {
		return s, fmt.Errorf("--repeat: it must be from 1 to %d", mostRepeats)
	}
	if !option.NamesModel(s.Subject) {
		return s, errors.New("say what to measure, with --model or --agent")
	}
	for _, granted := range settings.AgentPath {
		// A path that does not exist shows nothing.
		granted, _ = filepath.EvalSymlinks(granted)
		if granted != "" && (holds(granted, corpus) || holds(corpus, granted)) {
			return s, fmt.Errorf("--agent-path: %s would show the agent the oracles and the solutions", granted)
		}
	}
	for _, name := range arms {
		arm := Arm(strings.ToLower(name))
		if arm != Governed && arm != Ungoverned {
			return s, fmt.Errorf("--arm: %q is not governed or ungoverned", name)
		}
		s.arms = append(s.arms, arm)
	}
	return s, nil
}

// holds reports whether a path is a folder, or lies in it.
func holds(folder, path string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// Planned is a trial that has yet to be carried out, and its task.
type Planned struct {
	Task  Task
	Trial Trial
}

// Trials plans each task's arms one after another, so that a run which is cut short has measured the arms alike.
func (s Series) Trials(tasks []Task) (planned []Planned) {
	for repeat := 1; repeat <= s.repeats; repeat++ {
		for _, task := range tasks {
			for _, arm := range s.arms {
				trial := Trial{Format: contracts.Format, Subject: s.Subject, Settings: s.Settings, Task: task.ID, Arm: arm, Repeat: repeat}
				planned = append(planned, Planned{Task: task, Trial: trial})
			}
		}
	}
	return planned
}

// RunOnce returns a trial's result from the log, or else carries it out and adds it there.
func (b Bench) RunOnce(ctx context.Context, log *Log, p Planned) (Trial, error) {
	if trial, isKnown := log.Find(p.Trial); isKnown {
		return trial, nil
	}
	trial, err := b.Run(ctx, p.Task, p.Trial)
	if err != nil {
		return trial, err
	}
	return trial, log.Add(trial)
}
