package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/bench"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// mostErrors in a row show that the rest would end the same way.
const mostErrors = 3

// benchRun holds the flags of pawl bench run.
type benchRun struct {
	*session
	arms    []string
	repeats int
	file    string
}

func benchRunCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [CORPUS]",
		Short: "Give the tasks to a model or an agent, with the gate and without",
		Args:  cobra.MaximumNArgs(1),
		Long: `Gives the tasks to a model or an agent, with the gate and without. The limits are for each trial.
The same command again goes on where it stopped.`,
	}
	s.addJSON(cmd)
	r := &benchRun{session: s}
	globs := addTaskGlobs(cmd)
	cmd.Flags().StringSliceVar(&r.arms, "arm", []string{string(bench.Governed), string(bench.Ungoverned)}, "the `arms` to run")
	cmd.Flags().IntVar(&r.repeats, "repeat", 1, "the `number` of trials of each task in each arm")
	cmd.Flags().StringVar(&r.file, "out", "", "the `file` that keeps the trials (default: one for these settings, in $PAWL_HOME/bench)")
	options := addOptions(cmd, option.Working)
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		settings, err := options.read()
		if err != nil {
			return err
		}
		c, err := loadCorpus(s, args)
		if err != nil {
			return err
		}
		if len(c.faults) > 0 {
			return goals.Mistaken(errors.New(strings.Join(c.faults, "\n")))
		}
		c.tasks, err = bench.Select(c.tasks, *globs)
		if err != nil {
			return goals.Mistaken(err)
		}
		return r.start(ctx, c, settings)
	})
	return cmd
}

func (r *benchRun) start(ctx context.Context, c corpus, settings contracts.Options) error {
	loaded, err := r.stack()
	if err != nil {
		return err
	}
	r.notify(goals.ChooseModel(loaded.Catalog, &settings, loaded.Operator.Options))
	dir, err := goals.RealFolder(c.dir)
	if err != nil {
		return err
	}
	series, err := bench.NewSeries(dir, option.Over(settings, loaded.Operator.Options), r.arms, r.repeats)
	if err != nil {
		return goals.Mistaken(err)
	}
	r.file = cmp.Or(r.file, filepath.Join(loaded.Dirs.Home, "bench", series.Settings.Hex()[:12]+".jsonl"))
	b, err := openBench(ctx, r.session, settings)
	if err != nil {
		return err
	}
	log, err := bench.OpenLog(r.file, series.Settings)
	if err != nil {
		return goals.Mistaken(err)
	}
	defer log.Close()

	planned := series.Trials(c.tasks)
	finished, err := r.runTrials(ctx, b, log, planned)
	if err != nil {
		return err
	}
	if err := r.print(series.Subject, finished); err != nil || len(finished) == len(planned) {
		return err
	}
	return fmt.Errorf("%d of the %d trials have no result, and are not counted. Run the same command again to go on",
		len(planned)-len(finished), len(planned))
}

// runTrials returns those that have a result. It stops early when interrupted, and when too many in a row have none.
func (r *benchRun) runTrials(ctx context.Context, b bench.Bench, log *bench.Log, planned []bench.Planned) ([]bench.Trial, error) {
	finished := []bench.Trial{}
	errorsInARow := 0
	for i, next := range planned {
		if ctx.Err() != nil || errorsInARow >= mostErrors {
			break
		}
		trial, err := b.RunOnce(ctx, log, next)
		if mistake := goals.MistakenIfInvalid(err); goals.BlameOf(mistake) == goals.Mistake {
			return nil, mistake
		}
		var outcome string
		if err != nil {
			errorsInARow++
			outcome = "error: " + redact.Text(err.Error())
		} else {
			errorsInARow = 0
			finished = append(finished, trial)
			outcome = fmt.Sprintf("done: %t, solved: %t, %.0fs", trial.Done, trial.Solved, trial.Seconds)
		}
		r.notify(view.Inert(fmt.Sprintf("%d/%d %s %s: %s", i+1, len(planned), next.Task.ID, next.Trial.Arm, outcome)))
	}
	return finished, nil //nolint:nilerr // What finished before an interruption is still printed.
}

// benchReport is what pawl bench run --json prints.
type benchReport struct {
	Subject string          `json:"subject"`
	File    string          `json:"file"`
	Arms    []bench.Summary `json:"arms"`
	Trials  []bench.Trial   `json:"trials"`
}

func (r *benchRun) print(subject string, trials []bench.Trial) error {
	summaries := bench.Summarise(trials)
	if r.json {
		return r.printJSON(benchReport{Subject: subject, File: r.file, Arms: summaries, Trials: trials})
	}
	rows := [][]string{{"ARM", "SOLVED", "FALSE DONE", "FALSE VERIFIED", "TOKENS", "SECONDS"}}
	for _, arm := range summaries {
		falseVerified := "-"
		if arm.FalseVerified != nil {
			falseVerified = arm.FalseVerified.String()
		}
		tokens := "unknown"
		if t := arm.Tokens; t != nil {
			tokens = fmt.Sprintf("%.0f (%.0f–%.0f)", t.Value, t.Low, t.High)
		}
		seconds := fmt.Sprintf("%.1f (%.1f–%.1f)", arm.Seconds.Value, arm.Seconds.Low, arm.Seconds.High)
		rows = append(rows, []string{string(arm.Arm), arm.Solved.String(), arm.FalseDone.String(), falseVerified, tokens, seconds})
	}
	fmt.Fprintf(r.out, "%s, with 95%% intervals. The trials are in %s.\n\n", view.Inert(subject), r.file)
	return r.out.Table(rows)
}
