package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/pawl-dev/pawl/internal/app/bench"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// corpus is the tasks that a bench command was given.
type corpus struct {
	dir   string
	globs []string
}

func addCorpus(cmd *cobra.Command) *corpus {
	c := new(corpus)
	cmd.Flags().StringSliceVar(&c.globs, "task", nil, "take only the tasks whose id, language or scale matches this `glob`; repeat it for more")
	return c
}

func (a *app) loadCorpus(c *corpus, args []string) (tasks []bench.Task, faults []string, err error) {
	c.dir = filepath.Join(a.workspace, "bench")
	if len(args) > 0 {
		c.dir = args[0]
	}
	tasks, faults, err = bench.Load(c.dir)
	if err != nil {
		err = usage(fmt.Errorf("%w. Name a corpus, such as the folder bench in Pawl's repository", err))
	}
	return tasks, faults, err
}

// local returns a client that runs goals here, even if a bus is set.
func (a *app) local(ctx context.Context) (*goals.Client, error) {
	s, err := a.stack()
	if err != nil {
		return nil, err
	}
	return goals.Local(ctx, s, a.dirs.Home, a.log(slog.LevelWarn))
}

func (a *app) benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "bench", Short: "Measure a model or an agent on a corpus of tasks, with the gate and without", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("say what to do: validate or run") },
	}
	cmd.AddCommand(a.benchValidateCommand(), a.benchRunCommand())
	return cmd
}

func (a *app) benchValidateCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{Use: "validate [CORPUS]", Short: "Check a corpus's balance, and that only each task's solution passes its oracle", Args: cobra.MaximumNArgs(1)})
	chosen := addCorpus(cmd)
	options := addSomeOptions(cmd, "sandbox", "check-timeout")
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		settings, errOptions := options.read()
		tasks, faults, err := a.loadCorpus(chosen, args)
		if err := cmp.Or(errOptions, err); err != nil {
			return err
		}
		if len(chosen.globs) == 0 {
			faults = append(faults, bench.Imbalances(tasks)...)
		} else if tasks, err = bench.Select(tasks, chosen.globs); err != nil && len(faults) == 0 {
			return usage(err)
		}
		if len(faults) == 0 {
			settings.Model = contracts.NoModel
			settings.Agent = ""
			faults, err = a.askOracles(ctx, tasks, settings)
			if err != nil {
				return err
			}
		}
		return a.conclude(struct {
			Tasks  int      `json:"tasks"`
			Faults []string `json:"faults"`
		}{len(tasks), append([]string{}, faults...)}, faults, fmt.Sprintf("tasks: %d, faults: %d", len(tasks), len(faults)))
	})
	return cmd
}

func (a *app) askOracles(ctx context.Context, tasks []bench.Task, settings contracts.Options) ([]string, error) {
	c, err := a.local(ctx)
	if err != nil {
		return nil, err
	}
	b := bench.New(c, settings)
	faults := make([][]string, len(tasks))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), 4))
	for i, task := range tasks {
		group.Go(func() (err error) {
			faults[i], err = b.Validate(ctx, task)
			if err == nil {
				fmt.Fprintln(a.err, map[bool]string{true: "ok  ", false: "FAIL"}[len(faults[i]) == 0], view.Inert(task.ID))
			}
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(faults...), err
}
