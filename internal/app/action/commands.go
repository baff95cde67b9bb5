package action

import (
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/app/view/report"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// maxOfLevel is how many annotations of one level GitHub shows for a step.
const maxOfLevel = 10

var commandsByLevel = map[report.Level]string{report.Error: "error", report.Warning: "warning", report.Note: "notice"}

// annotate marks the lines that a reviewer should look at.
func (a Action) annotate(r contracts.Result) {
	counts := map[report.Level]int{}
	for _, mark := range report.Marks(r) {
		counts[mark.Level]++
		if counts[mark.Level] > maxOfLevel {
			continue
		}
		properties := []property{{"title", "Pawl: " + mark.Rule}}
		if mark.Path != "" {
			properties = append(properties, property{"file", mark.Path}, property{"line", fmt.Sprint(mark.Line)})
			properties = append(properties, property{"endLine", fmt.Sprint(mark.LastLine)})
		}
		writeCommand(a.Log, commandsByLevel[mark.Level], properties, mark.Message)
	}
}

type property struct{ name, value string }

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeCommand gives the runner a command. No text in it can end the line, and so start another.
func writeCommand(log io.Writer, command string, properties []property, message string) {
	var pairs []string
	for _, p := range properties {
		pairs = append(pairs, p.name+"="+propertyEscaper.Replace(view.Inert(p.value)))
	}
	head := strings.TrimSpace(command + " " + strings.Join(pairs, ","))
	fmt.Fprintf(log, "::%s::%s\n", head, messageEscaper.Replace(view.Inert(message)))
}

// stopCommands has the runner take all that is printed for plain text, until resume is called.
func stopCommands(log io.Writer) (resume func()) {
	word := rand.Text()
	writeCommand(log, "stop-commands", nil, word)
	return func() { writeCommand(log, word, nil, "") }
}
