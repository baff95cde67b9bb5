package coding

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
)

const (
	// Two declarations are the same if this many tokens around them are, up to farthest on each side.
	fewestAlike, farthest = 3, 40
	// Past this many new or lost names, none is taken for a renaming.
	mostRenames = 500
)

var (
	identifier = regexp.MustCompile(`[\pL_][\pL\pN_]*`)
	codeToken  = regexp.MustCompile(`[\pL\pN_]+|\S`)
)

// renames maps the names that the code no longer declares to those that took their places.
type renames map[string]string

// side is the changed code of one tree.
type side struct {
	tokens []string
	// own holds the names that only this side declares, and where they occur.
	own map[string][]int
}

func (ls languages) renames(before, after domain.Files, changed []string) renames {
	var declared [2][]string
	var sides [2]side
	for i, tree := range []domain.Files{before, after} {
		for _, name := range changed {
			content, _ := tree.Read(name) // the caller reads it too, and says why it cannot
			if code := ls.code(name, content); code != nil {
				declared[i] = append(declared[i], ls.declared(name, code)...)
				sides[i].tokens = append(sides[i].tokens, codeToken.FindAllString(name+"\n"+string(code), -1)...)
			}
		}
	}
	for i := range sides {
		sides[i].locate(without(declared[i], declared[1-i]))
	}
	found := renames{}
	was := sides[0]
	is := sides[1]
	if len(was.own) > mostRenames || len(is.own) > mostRenames {
		return found
	}
	for old, places := range was.own {
		best := fewestAlike - 1
		for name, others := range is.own {
			if score := likeness(was, is, places, others); score > best || (score == best && name < found[old]) {
				best = score
				found[old] = name
			}
		}
	}
	return found
}

func (s *side) locate(names []string) {
	s.own = map[string][]int{}
	for at, token := range s.tokens {
		if _, own := slices.BinarySearch(names, token); own && len(s.own[token]) < 5 {
			s.own[token] = append(s.own[token], at)
		}
	}
}

// likeness returns the longest run of like tokens around any two of the places.
func likeness(was, is side, places, others []int) (best int) {
	alike := func(i, j int) bool {
		return min(i, j) >= 0 && i < len(was.tokens) && j < len(is.tokens) &&
			(was.tokens[i] == is.tokens[j] || (was.own[was.tokens[i]] != nil && is.own[is.tokens[j]] != nil))
	}
	for _, i := range places {
		for _, j := range others {
			run := 0
			for _, step := range []int{-1, 1} {
				for n := 1; n <= farthest && alike(i+n*step, j+n*step); n++ {
					run++
				}
			}
			best = max(best, run)
		}
	}
	return best
}

// apply renames in a test's old text, but not on the lines that its new text
// still has: the same name may mean something else there.
func (r renames) apply(old, current []byte) []byte {
	if len(r) == 0 || old == nil {
		return old
	}
	kept := map[string]bool{}
	for line := range bytes.Lines(current) {
		kept[string(bytes.TrimSpace(line))] = true
	}
	text := []byte{}
	for line := range strings.Lines(string(old)) {
		if !kept[strings.TrimSpace(line)] {
			line = identifier.ReplaceAllStringFunc(line, func(name string) string {
				if renamed, found := r[name]; found && bytes.Contains(current, []byte(renamed)) {
					return renamed
				}
				return name
			})
		}
		text = append(text, line...)
	}
	return text
}
