package worksite

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

const (
	// maxLog bounds the log of one site. A longer one loses its middle.
	maxLog = 128 << 10
	// maxLoggedCommand bounds a command's own line in the log, since that may name thousands of files.
	maxLoggedCommand = 400
)

// KeepLog has the site keep what its commands print from now on.
func (s *Site) KeepLog() { s.log = clip.NewBuffer(maxLog) }

// Log returns each command since KeepLog, with its standard output, its standard error and how it ended. Secrets are not masked.
func (s *Site) Log() string {
	if s.log == nil {
		return ""
	}
	return sense.Plain(s.log.String())
}

// startLogging copies a command's standard output into the log, and returns what to call once the command has ended.
// The fetch phase is left out, because its commands hold the operator's credentials.
func (s *Site) startLogging(command *sandbox.Command, asked domain.Command) (logEnding func(exit sandbox.Exit, stderr string)) {
	if s.log == nil || asked.Setup {
		return func(sandbox.Exit, string) {}
	}
	fmt.Fprintln(s.log, "$", clip.Line(strings.Join(asked.Argv, " "), maxLoggedCommand))
	stdout := clip.NewBuffer(maxLog)
	command.Stdout = io.MultiWriter(stdout, command.Stdout)
	return func(exit sandbox.Exit, stderr string) {
		ending := cmp.Or(exit.Interrupted, fmt.Sprint("exit status ", exit.Code))
		fmt.Fprintf(s.log, "%s%s[%s]\n", asLines(stdout.String()), asLines(stderr), ending)
	}
}

// asLines ends a text with a line break, unless it is empty.
func asLines(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}
