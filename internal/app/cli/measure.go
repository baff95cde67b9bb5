package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// measure is what ties a goal to what the user meant.
type measure struct {
	accept []string
	hidden string
}

func addMeasure(cmd *cobra.Command) *measure {
	m := new(measure)
	cmd.Flags().StringArrayVar(&m.accept, "accept", nil, "a shell `command` that fails now and must pass afterwards")
	cmd.Flags().StringVar(&m.hidden, "hidden", "", "a `folder` of tests that are laid over the tree, and that the model never sees")
	return m
}

// hiddenDir returns the real path of the held-out tests, or "".
func (m *measure) hiddenDir() string {
	dir, err := filepath.Abs(m.hidden)
	if info, missing := os.Stat(m.hidden); err != nil || missing != nil || !info.IsDir() {
		return ""
	}
	dir, _ = filepath.EvalSymlinks(dir) // it was just there
	return dir
}

func (m *measure) addTo(ctx context.Context, c *goals.Client, submission *contracts.Submission) (err error) {
	submission.Accept = m.accept
	switch dir := m.hiddenDir(); {
	case m.hidden == "":
		return nil
	case dir == "":
		return fmt.Errorf("--hidden: there is no folder %s", m.hidden)
	case dir == submission.Workspace.Path:
		return errors.New("--hidden: that is the workspace itself. Name a folder that holds only the held-out tests")
	default:
		submission.Hidden, err = c.Snapshots.CaptureHeldOut(ctx, dir)
		return err
	}
}
