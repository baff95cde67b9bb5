package typescript

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

var (
	//go:embed hook
	hook embed.FS
	//go:embed run.sh
	runScript string
)

// event is a line from the hook. The file hook/events.cjs has its types, and hook/step adds begin and finish.
type event struct {
	Type, File, Text string
	Titles           []string
	Status           contracts.Status
	Step, Code       int
	Probe            int
}

// outcome is how one step went.
type outcome struct {
	step
	finished bool
	code     int
	// output is the end of what it printed.
	output *clip.Buffer
	// started and ended count the test runners in it, and failures counts the failures that they reported.
	started, ended, failures int
	// crash is an error that ended one of its processes.
	crash string
}

func (o *outcome) said() string { return sense.Text(o.output.String()) }

const notFound = 127

var noNetwork = regexp.MustCompile(
	`ENOTFOUND|EAI_AGAIN|ENETUNREACH|ENOTCACHED|getaddrinfo|(?i:could not resolve host)|audit endpoint returned an error`)

// couldNotRun returns why a step that failed had no chance in the sandbox, or "".
func (o *outcome) couldNotRun() string {
	switch {
	case o.code == notFound:
		return "its program is not installed: " + o.said()
	case o.code != 0 && noNetwork.MatchString(o.said()):
		return "it needs the network, which checks do not have"
	default:
		return ""
	}
}

// stepRun is one run of some steps under the hook.
type stepRun struct {
	// take is given each event from a step's Node.js processes.
	take     func(*outcome, event)
	outcomes []*outcome
	// open holds the steps that have begun and not finished. There are several under a wrapper.
	open []*outcome
}

// run runs every step, whether or not an earlier one failed. The command gives the folder and the variables.
func (r *stepRun) run(ctx context.Context, site domain.Site, command domain.Command, steps []step) (domain.Output, error) {
	command.Argv = []string{"sh", "-c", runScript, "sh"}
	entries, err := fs.ReadDir(hook, "hook")
	if err != nil {
		return domain.Output{}, err
	}
	for _, entry := range entries {
		text, err := hook.ReadFile("hook/" + entry.Name())
		if err != nil {
			return domain.Output{}, err
		}
		command.Argv = append(command.Argv, entry.Name(), string(text))
	}
	command.Argv = slices.Concat(command.Argv, []string{"--"}, r.register(steps))
	command.Env = append(command.Env, "PAWL_ROOT="+site.Root)
	lines := &sense.Lines{Take: r.read}
	command.Stdout = lines
	out, err := site.Run(ctx, command)
	lines.Flush()
	return out, err
}

// register numbers some steps, and returns for each the shell text that runs it through hook/step.
func (r *stepRun) register(steps []step) (commands []string) {
	for _, s := range steps {
		number := len(r.outcomes)
		r.outcomes = append(r.outcomes, &outcome{step: s, output: clip.NewBuffer(sense.MaxText)})
		text := s.String()
		if len(s.inner) > 0 {
			text = s.around(strings.Join(r.register(s.inner), "; "))
		}
		commands = append(commands, fmt.Sprintf(`"$PAWL_STEP" %d %s`, number, quoted(text)))
	}
	return commands
}

func (r *stepRun) read(line []byte) {
	var current *outcome
	if len(r.open) > 0 {
		current = r.open[len(r.open)-1]
	}
	if current != nil && len(line) > 0 && line[0] == '|' {
		fmt.Fprintf(current.output, "%s\n", line[1:])
		return
	}
	var e event
	err := json.Unmarshal(line, &e)
	if err != nil || e.Step < 0 || e.Step >= len(r.outcomes) {
		return
	}
	switch {
	case e.Type == "begin" && len(r.open) < len(r.outcomes):
		r.open = append(r.open, r.outcomes[e.Step])
	case current == nil:
	case e.Type == "finish":
		r.outcomes[e.Step].finished = true
		r.outcomes[e.Step].code = e.Code
		r.open = r.open[:len(r.open)-1]
	case e.Type == "start":
		current.started++
	case e.Type == "end":
		current.ended++
	case e.Type == "crash":
		current.crash = e.Text
	case r.take != nil:
		r.take(current, e)
	}
}
