// Package system is the tool that describes the sandbox in which the draft's commands run.
package system

import (
	"context"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// Tools returns the family.
func Tools() []tool.Tool {
	entry := tool.Entry{
		Name:   "system_info",
		Effect: tool.Reads,
		Risk:   tool.Low,
		Description: "Describe the system that commands run on: its platform, tool versions, disk space, " +
			"and the names of its environment variables.",
	}
	return []tool.Tool{tool.New(entry, describe)}
}

// versionsScript leaves the draft before it asks, so that none of the draft's files can choose the program.
const versionsScript = `cd; go version 2>/dev/null
for tool in python3 cargo rustc node npm git make cc; do
	command -v $tool >/dev/null && echo "$tool: $($tool --version 2>&1 | head -n 1)"
done`

type arguments struct {
	Topic string `json:"topic,omitempty" jsonschema:"platform, tools, disk or variables; all by default"`
}

// topics holds the shell script that answers each topic.
var topics = []struct{ name, script string }{
	{"platform", `uname -srm; grep -s ^PRETTY_NAME= /etc/os-release; echo "processors: $(getconf _NPROCESSORS_ONLN)"`},
	{"tools", versionsScript},
	{"disk", `df -Pk . "$TMPDIR"`},
	{"variables", `awk 'BEGIN { for (name in ENVIRON) print name }' | sort`},
}

func describe(ctx context.Context, d tool.Draft, a arguments) (tool.Result, error) {
	var script string
	for _, topic := range topics {
		if a.Topic == "" || strings.EqualFold(a.Topic, topic.name) {
			script += fmt.Sprintf("echo '[%s]'; (%s)\n", topic.name, topic.script)
		}
	}
	if script == "" {
		return tool.Result{}, fmt.Errorf("%q is not one of platform, tools, disk, variables", a.Topic)
	}
	out, err := d.Run(ctx, domain.Command{Argv: []string{"sh", "-c", script}})
	return tool.Result{Text: out.Stdout + out.Stderr, Summary: "describe the system"}, err
}
