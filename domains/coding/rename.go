package coding

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
)

const (
	// minLikeness is how many tokens around a lost name and a new one must agree, for the one to count as renamed to the other.
	minLikeness = 3

	// The other limits bound the work. Only the first maxPlaces uses of a name are compared, and only maxDistance
	// tokens on each side. A change that loses or gains more than maxRenames names is taken to rename none.
	maxPlaces   = 5
	maxDistance = 40
	maxRenames  = 500
)

var (
	identifier = regexp.MustCompile(`[\pL_][\pL\pN_]*`)
	codeToken  = regexp.MustCompile(`[\pL\pN_]+|\S`)
)

// renames maps the names that the code no longer declares to those that took their places.
//
// A change that renames total to subtotal must edit the tests too, since the old ones no longer compile. So that
// it is not taken for tampering, the old tests are run with the new name, and with all that they expect unchanged.
type renames map[string]string

// findRenames returns the names that their code declares and ours does not, each with the new name whose surroundings are most alike.
func (ls languages) findRenames(files []versions, trees ...domain.Files) renames {
	owners := ls.testFiles(trees...)
	var before, after changedCode
	for _, file := range files {
		before.add(ls, file.name, owners.withoutTests(file.name, file.theirs))
		after.add(ls, file.name, owners.withoutTests(file.name, file.ours))
	}
	before.locate(difference(before.declared, after.declared))
	after.locate(difference(after.declared, before.declared))

	found := renames{}
	if len(before.unique) > maxRenames || len(after.unique) > maxRenames {
		return found
	}
	newNames := slices.Sorted(maps.Keys(after.unique))
	for oldName := range before.unique {
		best := minLikeness - 1
		for _, newName := range newNames {
			score := likeness(before, after, oldName, newName)
			if score > best {
				best = score
				found[oldName] = newName
			}
		}
	}
	return found
}

// changedCode is one tree's version of the changed source files, without their tests.
type changedCode struct {
	tokens   []string
	declared []string
	// unique maps each name that only this tree declares to its places among the tokens.
	unique map[string][]int
}

// add takes in one file's code. Its path counts among the tokens, so that a file which is renamed is followed too.
func (c *changedCode) add(ls languages, name string, code []byte) {
	if code == nil {
		return
	}
	c.declared = append(c.declared, ls.declared(name, code)...)
	c.tokens = append(c.tokens, codeToken.FindAllString(name+"\n"+string(code), -1)...)
}

// locate fills in unique for some names, which must be sorted.
func (c *changedCode) locate(names []string) {
	c.unique = map[string][]int{}
	for at, token := range c.tokens {
		_, isUnique := slices.BinarySearch(names, token)
		if isUnique && len(c.unique[token]) < maxPlaces {
			c.unique[token] = append(c.unique[token], at)
		}
	}
}

// likeness returns the most tokens that agree around any use of an old name and any use of a new one.
func likeness(before, after changedCode, oldName, newName string) (best int) {
	const backwards, forwards = -1, 1
	for _, i := range before.unique[oldName] {
		for _, j := range after.unique[newName] {
			around := agreeingTokens(before, after, i, j, backwards) + agreeingTokens(before, after, i, j, forwards)
			best = max(best, around)
		}
	}
	return best
}

// agreeingTokens counts the tokens in a row that agree, going one way from a place in each tree.
// Any lost name agrees with any new one, since the same change may have renamed that too.
func agreeingTokens(before, after changedCode, i, j, direction int) int {
	for count := range maxDistance {
		i += direction
		j += direction
		if i < 0 || j < 0 || i >= len(before.tokens) || j >= len(after.tokens) {
			return count
		}
		was := before.tokens[i]
		is := after.tokens[j]
		mayBeRenamed := before.unique[was] != nil && after.unique[is] != nil
		if was != is && !mayBeRenamed {
			return count
		}
	}
	return maxDistance
}

// apply returns a test's old text with the new names, as far as its current text uses them.
// A line that the current text still has is left alone, because the old name must mean something else there.
func (r renames) apply(old, current []byte) []byte {
	if len(r) == 0 || old == nil {
		return old
	}
	isKept := map[string]bool{}
	for line := range bytes.Lines(current) {
		isKept[string(bytes.TrimSpace(line))] = true
	}
	rename := func(oldName string) string {
		newName, isRenamed := r[oldName]
		if isRenamed && bytes.Contains(current, []byte(newName)) {
			return newName
		}
		return oldName
	}
	text := []byte{}
	for line := range strings.Lines(string(old)) {
		if !isKept[strings.TrimSpace(line)] {
			line = identifier.ReplaceAllStringFunc(line, rename)
		}
		text = append(text, line...)
	}
	return text
}
