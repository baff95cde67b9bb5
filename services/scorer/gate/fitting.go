package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// A result must fit in one message, so each of its lists has room for this many bytes.
const maxList = 48 << 10

// fitting returns as many of a list's first entries as there is room for, and the number of the rest.
func fitting[T any](list []T, size func(T) int) (kept []T, left int) {
	room := maxList
	for i, entry := range list {
		room -= size(entry) + len(`"",`)
		if room < 0 {
			return list[:i], len(list) - i
		}
	}
	return list, 0
}

// omissions counts the entries that did not fit, by the list's name.
type omissions map[string]int

// fit cuts a list to its room, and adds what is cut to the omissions.
func fit[T any](omitted omissions, name string, list []T, size func(T) int) []T {
	kept, left := fitting(list, size)
	if left > 0 {
		omitted[name] = left
	}
	return kept
}

// fitTexts is fit for texts, which it first sorts and rids of repeats.
func (o omissions) fitTexts(name string, texts []string) []string {
	return fit(o, name, lists.SortedSet(texts), textSize)
}

func textSize(text string) int { return len(text) }

func residualSize(r contracts.Residual) int { return len(r.ID) + len(r.Subject) + len(r.Message) + 200 }

func toleranceSize(t contracts.Tolerance) int { return len(t.String()) + 100 }

func unmeasuredSize(u contracts.Unmeasured) int {
	return len(`{"kind":"fails_on_both","subject":"","detail":""}`) + len(u.Subject) + len(u.Detail)
}

// firstOfEach puts the first entry with each key before the second with any, and so on, so that a cut loses no key before it must.
func firstOfEach[T any](list []T, keyOf func(T) string) []T {
	var rounds [][]T
	counts := map[string]int{}
	for _, entry := range list {
		round := counts[keyOf(entry)]
		counts[keyOf(entry)]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], entry)
	}
	return slices.Concat(rounds...)
}
