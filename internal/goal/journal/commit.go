package journal

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// CommitMessage describes a result's change.
func CommitMessage(r contracts.Result) string {
	lines := []string{clip.Line(r.Goal, 72), "", fmt.Sprintf("Pawl goal %s: %s.", r.ID, r.Outcome)}
	for _, name := range r.Fixed {
		lines = append(lines, "Fixed: "+name)
	}
	for _, name := range r.Witnesses {
		lines = append(lines, "Witness: "+name)
	}
	if words := strings.TrimSpace(OwnWords(r)); words != "" {
		lines = append(lines, "", "In "+Whose(r.SummaryBy)+", which nothing has checked:")
		// The mark keeps a line from passing for a trailer, such as Signed-off-by, or for the start of a patch.
		for line := range strings.SplitSeq(words, "\n") {
			lines = append(lines, strings.TrimSpace("> "+line))
		}
	}
	// A workspace chooses its tests' names, and must not be able to forge or hide a line with them.
	isControl := func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Bidi_Control) }
	for i, line := range lines {
		lines[i] = strings.Join(strings.FieldsFunc(line, isControl), " ")
	}
	return strings.Join(lines, "\n")
}
