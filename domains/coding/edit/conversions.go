package edit

import (
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// When a parameter gets another type, a test has to convert what it passes, and the input stays the same:
//
//	open(&"cart.db".into())
//	open(Path::new("cart.db"))

// typeName matches the words of a signature that may name a type.
var typeName = regexp.MustCompile(`^(\p{Lu}.*|str|string|bytes?|rune|u?int\d*|float\d*|[iuf]\d+|[iu]size)$`)

// retypedIn returns the names of the types that only one of two sets of signatures has.
func retypedIn(before, after []string) []string {
	had := typesIn(before)
	has := typesIn(after)
	return lists.Without(lists.SortedSet(had, has), func(name string) bool { return slices.Contains(had, name) && slices.Contains(has, name) })
}

func typesIn(signatures []string) (names []string) {
	for _, signature := range signatures {
		names = append(names, lists.Only(word.FindAllString(signature, -1), typeName.MatchString)...)
	}
	return names
}

// converting lists the tokens that give a value another type, and leave it what it was.
var converting = []string{
	"&", ".", "::", "as", "new", "from", "into", "to_string", "to_owned", "to_path_buf", "as_ref", "as_str", "as_bytes", "as_path",
}

// isConverted reports whether two arguments differ only in how they are converted, to types that the callee's declaration has changed.
func (c comparison) isConverted(old, now code, in place) bool {
	types := c.Retyped[in.callee]
	if !in.takesArguments || len(types) == 0 {
		return false
	}
	value := unconverted(old, types)
	return len(value) > 0 && value.key() == unconverted(now, types).key()
}

// unconverted returns some code without its conversions to some types.
func unconverted(c code, types []string) (value code) {
	isConverting := func(text string) bool { return slices.Contains(converting, text) || slices.Contains(types, text) }
	for i, n := range c {
		isConversionsBracket := n.text == "(" && isConverting(c.at(i-1))
		isSliceType := n.text == "[" && len(n.inner) == 0 && slices.Contains(types, c.at(i+1))
		switch {
		case isConversionsBracket:
			value = append(value, unconverted(n.inner, types)...)
		case !isSliceType && !isConverting(n.text):
			value = append(value, n)
		}
	}
	return value
}
