package cli

import (
	"context"
	"fmt"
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

func benchCommand(s *session) *cobra.Command {
	return groupCommand("bench", "Measure a model or an agent on a corpus of tasks, with the gate and without", "validate or run",
		benchValidateCommand(s), benchRunCommand(s))
}

func addTaskGlobs(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringSlice("task", nil, "take only the tasks whose id, language or scale matches this `glob`; repeat it for more")
}

// corpus is the tasks that a bench command was given, and what is wrong with those that cannot be read.
type corpus struct {
	dir    string
	tasks  []bench.Task
	faults []string
}

func loadCorpus(s *session, args []string) (c corpus, err error) {
	c.dir = filepath.Join(s.user.Folder, "bench")
	if len(args) > 0 {
		c.dir = args[0]
	}
	c.tasks, c.faults, err = bench.Load(c.dir)
	if err != nil {
		return c, goals.Mistaken(fmt.Errorf("%w. Name a corpus, such as the folder bench in Pawl's repository", err))
	}
	return c, nil
}

// openBench returns a bench whose goals run here.
func openBench(ctx context.Context, s *session, settings contracts.Options) (bench.Bench, error) {
	loaded, err := s.stack()
	if err != nil {
		return bench.Bench{}, err
	}
	c, err := s.openLocal(ctx)
	if err != nil {
		return bench.Bench{}, err
	}
	return bench.New(c, loaded.Operator.Grants, settings), nil
}

// validation is what pawl bench validate --json prints.
type validation struct {
	Tasks  int      `json:"tasks"`
	Faults []string `json:"faults"`
}

func benchValidateCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [CORPUS]",
		Short: "Check a corpus's balance, and that only each task's solution passes its oracle",
		Args:  cobra.MaximumNArgs(1),
	}
	s.addJSON(cmd)
	globs := addTaskGlobs(cmd)
	options := addSomeOptions(cmd, "sandbox", "check-timeout")
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		settings, err := options.read()
		if err != nil {
			return err
		}
		c, err := loadCorpus(s, args)
		if err != nil {
			return err
		}
		if len(*globs) == 0 {
			c.faults = append(c.faults, bench.Imbalances(c.tasks)...)
		} else {
			c.tasks, err = bench.Select(c.tasks, *globs)
		}
		// A task that cannot be read may be the very one that a glob names.
		if len(c.faults) == 0 {
			if err != nil {
				return goals.Mistaken(err)
			}
			c.faults, err = askOracles(ctx, s, c.tasks, settings)
			if err != nil {
				return err
			}
		}
		found := validation{Tasks: len(c.tasks), Faults: append([]string{}, c.faults...)}
		return s.conclude(found, found.Faults, fmt.Sprintf("tasks: %d, faults: %d", found.Tasks, len(found.Faults)))
	})
	return cmd
}

// askOracles validates some tasks side by side, and returns their faults in the tasks' order.
func askOracles(ctx context.Context, s *session, tasks []bench.Task, settings contracts.Options) ([]string, error) {
	settings.Model = contracts.NoModel
	settings.Agent = ""
	b, err := openBench(ctx, s, settings)
	if err != nil {
		return nil, err
	}
	faults := make([][]string, len(tasks))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), 4))
	for i, task := range tasks {
		group.Go(func() (err error) {
			faults[i], err = b.Validate(ctx, task)
			if err == nil {
				fmt.Fprintf(s.err, "%-4s %s\n", okOrFail(len(faults[i]) == 0), view.Inert(task.ID))
			}
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(faults...), err
}
