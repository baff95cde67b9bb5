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

// commandLog is what a site's commands have printed.
type commandLog struct {
	// whole has every command's output. Failures has only that of the commands that failed.
	whole, failures *clip.Buffer
	hasFailure      bool
}

// KeepLog has the site keep what its commands print from now on.
func (s *Site) KeepLog() {
	s.log = &commandLog{whole: clip.NewBuffer(maxLog), failures: clip.NewBuffer(maxLog)}
}

// Log returns each command since KeepLog, with its standard output, its standard error and how it ended. Secrets are not masked.
// If some command failed, the output of the others is left out: a sensor's listing of packages could fill the whole log.
func (s *Site) Log() string {
	switch {
	case s.log == nil:
		return ""
	case s.log.hasFailure:
		return sense.Plain(s.log.failures.String())
	default:
		return sense.Plain(s.log.whole.String())
	}
}

// startLogging copies a command's standard output for the log, and returns what to call once the command has ended.
// The fetch phase is left out, because its commands hold the operator's credentials.
func (s *Site) startLogging(command *sandbox.Command, asked domain.Command) (logEnding func(exit sandbox.Exit, stderr string)) {
	if s.log == nil || asked.Setup {
		return func(sandbox.Exit, string) {}
	}
	stdout := clip.NewBuffer(maxLog)
	command.Stdout = io.MultiWriter(stdout, command.Stdout)
	return func(exit sandbox.Exit, stderr string) {
		s.log.add(asked.Argv, asLines(stdout.String())+asLines(stderr), exit)
	}
}

func (l *commandLog) add(argv []string, output string, exit sandbox.Exit) {
	line := clip.Line(strings.Join(argv, " "), maxLoggedCommand)
	ending := cmp.Or(exit.Interrupted, fmt.Sprint("exit status ", exit.Code))
	entry := fmt.Sprintf("$ %s\n%s[%s]\n", line, output, ending)
	fmt.Fprint(l.whole, entry)
	if exit == (sandbox.Exit{}) {
		fmt.Fprintf(l.failures, "$ %s\n[%s; its output is left out]\n", line, ending)
		return
	}
	l.hasFailure = true
	fmt.Fprint(l.failures, entry)
}

// asLines ends a text with a line break, unless it is empty.
func asLines(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(text, "\n") + "\n"
}
