package core

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/tool"
)

type runArguments struct {
	Command string  `json:"command"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"seconds to allow, if fewer than the goal's limit"`
}

// Linux refuses a longer argument.
const maxCommand = 100 << 10

func run(ctx context.Context, site domain.Site, a runArguments) (tool.Result, error) {
	if len(a.Command) > maxCommand || strings.Contains(a.Command, "\x00") {
		return tool.Result{}, fmt.Errorf("a command must be text of at most %d KiB: put long content in a file with write_file", maxCommand>>10)
	}
	shown := clip.NewBuffer(maxShown / 2)
	out, err := site.Run(ctx, domain.Command{
		Argv: []string{"sh", "-c", `exec sh -c "$1" 2>&1`, "sh", a.Command}, Stdout: shown, Sidecars: true,
		Timeout: time.Duration(a.Timeout * float64(time.Second)),
	})
	ending := fmt.Sprint("exit status ", out.ExitCode)
	if errors.As(err, new(domain.Interruption)) {
		ending = "the command " + err.Error()
	} else if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{
		Text: shown.String() + out.Stderr + "[" + ending + "]", Summary: "run " + clip.Line(a.Command, 100) + " (" + ending + ")",
		Failed: out.ExitCode != 0,
	}, nil
}
