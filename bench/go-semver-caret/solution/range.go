package semver

import (
	"fmt"
	"strings"
)

// Range is a list of terms that must all hold.
type Range struct{ terms []term }

type term struct {
	holds func(v, bound Version) bool
	bound Version
}

var operators = map[string]func(v, bound Version) bool{
	"=":  func(v, b Version) bool { return Compare(v, b) == 0 },
	"<":  func(v, b Version) bool { return Compare(v, b) < 0 },
	"<=": func(v, b Version) bool { return Compare(v, b) <= 0 },
	">":  func(v, b Version) bool { return Compare(v, b) > 0 },
	">=": func(v, b Version) bool { return Compare(v, b) >= 0 },
	"^":  compatible,
}

func compatible(v, b Version) bool {
	switch {
	case Compare(v, b) < 0 || v.Major != b.Major:
		return false
	case b.Major > 0:
		return true
	}
	return v.Minor == b.Minor && (b.Minor > 0 || v.Patch == b.Patch)
}

// ParseRange reads terms separated by spaces, such as ">=1.2.0 <2.0.0".
func ParseRange(text string) (Range, error) {
	var r Range
	for _, field := range strings.Fields(text) {
		rest := strings.TrimLeft(field, "<>=^")
		holds, ok := operators[strings.TrimSuffix(field, rest)]
		if !ok {
			return Range{}, fmt.Errorf("bad operator in %q", field)
		}
		bound, err := Parse(rest)
		if err != nil {
			return Range{}, err
		}
		r.terms = append(r.terms, term{holds, bound})
	}
	return r, nil
}

// Contains reports whether v meets every term.
func (r Range) Contains(v Version) bool {
	for _, t := range r.terms {
		if !t.holds(v, t.bound) {
			return false
		}
	}
	return true
}
