package work

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
	"github.com/pawl-dev/pawl/pkg/tool"
)

type runArguments struct {
	Command string  `json:"command"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds to allow, if fewer than the goal's limit"`
}

func (a runArguments) Footprint() tool.Footprint {
	return tool.Footprint{Commands: []string{a.Command}}
}

// The model is shown the head and the tail of a command's output, and can read more of what was kept.
const (
	shownOfCommand = 16 << 10
	keptOfCommand  = 2 << 20
)

// startShell gives a command to bash, whose syntax models write, or to sh on a machine that has no bash.
// It joins the two outputs, so that the model reads them in the order that they were written.
const startShell = `exec 2>&1
if command -v bash > /dev/null; then exec bash -c "$1"; fi
exec sh -c "$1"`

func run(ctx context.Context, d tool.Draft, a runArguments) (tool.Result, error) {
	shown := clip.NewBuffer(keptOfCommand)
	out, err := d.Run(ctx, domain.Command{
		Argv:     []string{"sh", "-c", startShell, "sh", a.Command},
		Scratch:  true,
		Stdout:   shown,
		Sidecars: true,
		Timeout:  time.Duration(a.Timeout * float64(time.Second)),
	})
	ending := fmt.Sprint("exit status ", out.ExitCode)
	if errors.As(err, new(domain.Interruption)) {
		ending = "the command " + err.Error()
	} else if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{
		Text:    sense.Plain(shown.String()+out.Stderr) + "[" + ending + "]",
		Summary: "run " + clip.Line(a.Command, 100) + " (" + ending + ")",
		Shown:   shownOfCommand,
		Failed:  out.ExitCode != 0,
	}, nil
}
