package shell

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// Text that is past these limits is refused, since a policy cannot be shown all of it.
const (
	maxNesting = 8
	maxParts   = 5000
)

var (
	shells = []string{"sh", "bash", "dash", "zsh", "ksh", "ash"}
	// launchers run another program, as wrappers do, but Call.Program does not look past them.
	launchers    = []string{"sudo", "doas", "xargs", "nohup", "setsid", "stdbuf", "find", "busybox", "builtin", "watch"}
	takesCommand = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
)

// Parts returns every command that some shell text shows itself to run: as
// written, without quotes, and from each word that a wrapper such as env or
// xargs might run. It looks into the text that is given to a shell or to eval.
func Parts(text string) ([]string, error) {
	parts, err := nestedParts(text, 0)
	return lists.SortedSet(parts), err
}

func nestedParts(text string, depth int) (parts []string, err error) {
	if depth > maxNesting {
		return nil, errors.New("its shells are nested too deeply")
	}
	calls, err := parse(text)
	if err != nil {
		return nil, err
	}
	for _, call := range calls {
		if len(call.Words) == 0 {
			continue
		}
		parts = append(parts, strings.Join(call.Source, " "), strings.Join(call.Words, " "))
		for _, words := range programs(call.Words) {
			parts = append(parts, strings.Join(words, " "))
			inner, err := nestedParts(script(words, call.Input), depth+1)
			if err != nil {
				return nil, err
			}
			parts = append(parts, inner...)
			if len(parts) > maxParts {
				return nil, errors.New("it has too many parts")
			}
		}
	}
	return parts, nil
}

// programs returns the words from each place where a program's name may stand, with the name's folder left out.
func programs(words []string) (all [][]string) {
	const mostWrapping = 16
	starts := 1
	if first := path.Base(words[0]); slices.Contains(wrappers, first) || slices.Contains(launchers, first) {
		starts = min(len(words), mostWrapping)
	}
	for i := range starts {
		if i == 0 || (words[i] != "" && words[i][0] != '-') {
			all = append(all, append([]string{path.Base(words[i])}, words[i+1:]...))
		}
	}
	return all
}

// script returns the shell text that a command is given to run, or "".
func script(words []string, input string) string {
	i := slices.IndexFunc(words, takesCommand.MatchString)
	switch {
	case words[0] == "eval":
		return strings.Join(words[1:], " ")
	case !slices.Contains(shells, words[0]):
		return ""
	case i > 0 && i+1 < len(words):
		return words[i+1]
	default:
		return input
	}
}
