package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Arm is a way of running a task.
type Arm string

// The arms.
const (
	Governed   Arm = "governed"
	Ungoverned Arm = "ungoverned"
)

// Trial is one run of one task in one arm.
type Trial struct {
	Format int `json:"format"`
	// Subject names the model or the agent, and Settings is the digest of all its options.
	Subject  string           `json:"subject"`
	Settings contracts.Digest `json:"settings"`
	Task     string           `json:"task"`
	Arm      Arm              `json:"arm"`
	Repeat   int              `json:"repeat"`
	// Goal and Outcome are the governed arm's.
	Goal    string            `json:"goal,omitempty"`
	Outcome contracts.Outcome `json:"outcome,omitempty"`
	// Done is what the arm said, and Solved what the oracle did.
	Done    bool            `json:"done"`
	Solved  bool            `json:"solved"`
	Usage   contracts.Usage `json:"usage"`
	Seconds float64         `json:"seconds"`
}

// Run carries out a trial. Its error says nothing of the subject, so the trial should be made again.
func (b Bench) Run(ctx context.Context, t Task, trial Trial) (Trial, error) {
	s, err := b.set(ctx, t)
	if err != nil {
		return trial, err
	}
	work := b.ungoverned
	started := time.Now()
	if trial.Arm == Governed {
		work = b.governed
	}
	left, err := work(ctx, s, &trial)
	trial.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	if err != nil || ctx.Err() != nil {
		return trial, cmp.Or(ctx.Err(), err)
	}
	failure, err := b.oracle(ctx, s, left)
	trial.Solved = failure == ""
	return trial, err
}

// governed is an ordinary goal, whose questions nobody answers.
func (b Bench) governed(ctx context.Context, s setting, trial *Trial) (contracts.Snapshot, error) {
	s.submission.ID = journal.NewID()
	if err := b.client.Submit(ctx, s.submission); err != nil {
		return contracts.Snapshot{}, err
	}
	r, err := b.client.Attend(ctx, s.submission.ID, goals.Attention{Respond: func(_ context.Context, r contracts.Result) (contracts.Response, error) {
		return contracts.Response{Question: r.Question.ID, Digest: r.Question.Digest, Choice: contracts.Reject}, nil
	}})
	if err == nil && r.Outcome == contracts.Waiting {
		r, err = b.client.Cancel(ctx, r.ID)
	}
	if err == nil && r.Outcome == contracts.Errored {
		err = errors.New(r.Detail)
	}
	trial.Goal = r.ID
	trial.Outcome = r.Outcome
	trial.Done = r.Outcome.ExitCode(false) == 0
	trial.Usage = r.Usage
	return *cmp.Or(r.Delivered, s.submission.Workspace.Snapshot), err
}

// Log is a file with a line of JSON for each trial, from which a run goes on.
type Log struct {
	Trials []Trial
	// Close gives the file up.
	Close func()
	path  string
}

// OpenLog refuses a file of trials under other settings.
func OpenLog(path string, settings contracts.Digest) (*Log, error) {
	release, err := disk.TryLock(path + ".lock")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l := &Log{path: path, Close: func() { _ = os.Remove(path + ".lock"); release() }} // one that stays is harmless
	if err := l.read(settings); err != nil {
		l.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

func (l *Log) read(settings contracts.Digest) error {
	data, err := os.ReadFile(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))); err == nil && decoder.More(); {
		var t Trial
		err = cmp.Or(decoder.Decode(&t), contracts.CheckFormat(fmt.Sprint("trial ", len(l.Trials)+1), t.Format))
		if err == nil && t.Settings != settings {
			err = fmt.Errorf("it holds trials of %s under other settings: name another file with --out", t.Subject)
		}
		l.Trials = append(l.Trials, t)
	}
	return err
}

// Find returns the trial of the same task, arm and repeat.
func (l *Log) Find(like Trial) (Trial, bool) {
	i := slices.IndexFunc(l.Trials, func(t Trial) bool { return t.Task == like.Task && t.Arm == like.Arm && t.Repeat == like.Repeat })
	if i < 0 {
		return like, false
	}
	return l.Trials[i], true
}

// Add writes the whole file again, so that a crash leaves no half of a line.
func (l *Log) Add(t Trial) error {
	l.Trials = append(l.Trials, t)
	var lines strings.Builder
	for _, t := range l.Trials {
		lines.WriteString(string(contracts.JSONOf(t)) + "\n")
	}
	return disk.WriteBytes(l.path, []byte(lines.String()))
}
