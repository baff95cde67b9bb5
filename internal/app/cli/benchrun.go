package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/bench"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// benchRun is a run of pawl bench run.
type benchRun struct {
	*app
	*corpus
	arms    []string
	repeats int
	file    string
}

func (a *app) benchRunCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{
		Use: "run [CORPUS]", Short: "Give the tasks to a model or an agent, with the gate and without", Args: cobra.MaximumNArgs(1),
		Long: "Gives the tasks to a model or an agent, with the gate and without. The limits are for each trial.\nThe same command again goes on where it stopped.",
	})
	r := &benchRun{app: a, corpus: addCorpus(cmd)}
	options := addOptions(cmd, option.Working)
	f := cmd.Flags()
	f.StringSliceVar(&r.arms, "arm", []string{string(bench.Governed), string(bench.Ungoverned)}, "the `arms` to run")
	f.IntVar(&r.repeats, "repeat", 1, "the `number` of trials of each task in each arm")
	f.StringVar(&r.file, "out", "", "the `file` that keeps the trials (default: one for these settings, in $PAWL_HOME/bench)")
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		settings, errOptions := options.read()
		tasks, faults, err := a.loadCorpus(r.corpus, args)
		if err := cmp.Or(errOptions, err); err != nil {
			return err
		}
		if len(faults) > 0 {
			return usage(errors.New(strings.Join(faults, "\n")))
		}
		tasks, err = bench.Select(tasks, r.globs)
		if err != nil {
			return usage(err)
		}
		c, err := a.local(ctx)
		if err != nil {
			return err
		}
		a.byKey(&settings, c.Operator.Options)
		trial, err := r.describe(option.Over(settings, c.Operator.Options))
		if err != nil {
			return usage(err)
		}
		r.file = cmp.Or(r.file, filepath.Join(a.dirs.Home, "bench", trial.Settings.Hex()[:12]+".jsonl"))
		return r.run(ctx, bench.New(c, settings), tasks, trial)
	})
	return cmd
}

// describe returns what all of the run's trials have in common.
func (r *benchRun) describe(all contracts.Options) (bench.Trial, error) {
	dir, err := realFolder(r.dir)
	for i, arm := range r.arms {
		r.arms[i] = strings.ToLower(arm)
		if !slices.Contains([]bench.Arm{bench.Governed, bench.Ungoverned}, bench.Arm(r.arms[i])) {
			err = fmt.Errorf("--arm: %q is not governed or ungoverned", arm)
		}
	}
	for _, granted := range all.AgentPath {
		granted, _ = filepath.EvalSymlinks(granted)
		if granted != "" && (strings.HasPrefix(dir+"/", strings.TrimSuffix(granted, "/")+"/") || strings.HasPrefix(granted, dir+"/")) {
			err = fmt.Errorf("--agent-path: %s would show the agent the oracles and the solutions", granted)
		}
	}
	subject := redact.Text(cmp.Or(all.Agent, all.Model))
	if subject == "" || strings.EqualFold(subject, contracts.NoModel) {
		err = errors.New("say what to measure, with --model or --agent")
	}
	if r.repeats < 1 || r.repeats > 100 {
		err = errors.New("--repeat: it must be from 1 to 100")
	}
	return bench.Trial{Format: contracts.Format, Subject: subject, Settings: contracts.DigestOf([]byte(string(contracts.JSONOf(all)) + dir))}, err
}

// mostErrors in a row show that the rest would end the same way.
const mostErrors = 3

func (r *benchRun) run(ctx context.Context, b bench.Bench, tasks []bench.Task, like bench.Trial) error {
	log, err := bench.OpenLog(r.file, like.Settings)
	if err != nil {
		return usage(err)
	}
	defer log.Close()
	trials := []bench.Trial{}
	inARow := 0
	total := r.repeats * len(tasks) * len(r.arms)
	for i := 0; i < total && inARow < mostErrors && ctx.Err() == nil; i++ {
		task := tasks[i/len(r.arms)%len(tasks)]
		like.Task = task.ID
		like.Arm = bench.Arm(r.arms[i%len(r.arms)])
		like.Repeat = i/len(r.arms)/len(tasks) + 1
		trial, known := log.Find(like)
		err = nil
		if !known {
			trial, err = b.Run(ctx, task, like)
			if err == nil {
				err = log.Add(trial)
			}
		}
		if failure, failed := errors.AsType[*contracts.Failure](err); failed && failure.Reason == contracts.ReasonInvalidGoal {
			return usage(err)
		}
		said := fmt.Sprintf("done: %t, solved: %t, %.0fs", trial.Done, trial.Solved, trial.Seconds)
		inARow++
		if err == nil {
			trials = append(trials, trial)
			inARow = 0
		} else {
			said = "error: " + redact.Text(err.Error())
		}
		fmt.Fprintln(r.err, view.Inert(fmt.Sprintf("%d/%d %s %s: %s", i+1, total, task.ID, like.Arm, said)))
	}
	if err := r.print(like.Subject, trials); err != nil || len(trials) == total {
		return err
	}
	return fmt.Errorf("%d of the %d trials have no result, and are not counted. Run the same command again to go on", total-len(trials), total)
}

func (r *benchRun) print(subject string, trials []bench.Trial) error {
	summaries := bench.Summarise(trials)
	if r.json {
		return r.printJSON(struct {
			Subject string          `json:"subject"`
			File    string          `json:"file"`
			Arms    []bench.Summary `json:"arms"`
			Trials  []bench.Trial   `json:"trials"`
		}{subject, r.file, summaries, trials})
	}
	rows := [][]string{{"ARM", "SOLVED", "FALSE DONE", "FALSE VERIFIED", "TOKENS", "SECONDS"}}
	for _, s := range summaries {
		verified := "-"
		tokens := "unknown"
		if s.FalseVerified != nil {
			verified = s.FalseVerified.String()
		}
		if t := s.Tokens; t != nil {
			tokens = fmt.Sprintf("%.0f (%.0f–%.0f)", t.Value, t.Low, t.High)
		}
		rows = append(rows, []string{string(s.Arm), s.Solved.String(), s.FalseDone.String(), verified, tokens, fmt.Sprintf("%.1f (%.1f–%.1f)", s.Seconds.Value, s.Seconds.Low, s.Seconds.High)})
	}
	fmt.Fprintf(r.out, "%s, with 95%% intervals. The trials are in %s.\n\n", view.Inert(subject), r.file)
	return r.out.Table(rows)
}
