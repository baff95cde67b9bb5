package python

import (
	"context"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// inventory is how the user's own packages stand to some requirements.
type inventory struct {
	Versions map[string]string
	// Absent has the requirements whose package is not there, and Different those whose package does not meet them.
	Absent, Different []string
}

// takeInventory compares the user's packages with what the tree wants, and with the pins that the candidate has changed.
func (s *setup) takeInventory(ctx context.Context) (found inventory, err error) {
	order := map[string]any{"sites": s.Sites, "requirements": slices.Concat(s.wanted.Lines, s.changedPins())}
	err = s.ask(ctx, s.site, ".", []string{"inventory.py"}, order, &found)
	// A lock also has what the tests do not need.
	found.Absent = those(found.Absent, func(line string) bool { return slices.Contains(s.wanted.Lines, line) })
	return found, err
}

func (s *setup) changedPins() []string {
	old := slices.Concat(s.base.pins(), s.wantedByBase.Constraints)
	return those(slices.Concat(s.tree.pins(), s.wanted.Constraints), func(pin string) bool { return !slices.Contains(old, pin) })
}

// isNew reports whether it is the candidate that asks for a requirement.
func (s *setup) isNew(line string) bool {
	if line == "pytest" || slices.Contains(s.wantedByBase.Lines, line) {
		return false
	}
	if s.setsUpInBase() || !s.base.hasDynamicDependencies() {
		return true
	}
	// The base's back end was not asked, so its files must tell.
	for _, name := range s.base.filesUnder(".") {
		isManifest := language.Named(name, keyFiles...) || strings.Contains(name, "requirements")
		if isManifest && slices.Contains(wordsOf(s.base.files.Text(name)), withoutMarker(line)) {
			return false
		}
	}
	return true
}

// wordsOf returns the quoted strings and the lines of a file, as requirements without markers or spaces.
func wordsOf(text string) (words []string) {
	for _, entry := range quoted.FindAllStringSubmatch(text, -1) {
		words = append(words, withoutMarker(entry[1]+entry[2]))
	}
	for _, line := range logicalLines(text) {
		words = append(words, withoutMarker(line))
	}
	return words
}

// borrow gives the tests the user's own packages, at whatever versions those have. It adds what the
// candidate newly asks for, and what the project declares only if the tests cannot do without it.
func (s *setup) borrow(ctx context.Context) error {
	absent, lacking, err := s.borrowWithAdditions(ctx)
	if err != nil || len(absent) == 0 || !lacking.any() {
		return err
	}
	err = s.addToBorrowed(ctx, absent, false)
	if err != nil && lacking.runner {
		return err
	}
	// The tests that can load are still worth running, and the result lists the others.
	return ctx.Err()
}

// borrowInstead falls back on the interpreter's own packages after a fetch has failed, if they run the tests.
func (s *setup) borrowInstead(ctx context.Context, failure error) error {
	absent, lacking, err := s.borrowWithAdditions(ctx)
	if err != nil || (len(absent) > 0 && lacking.any()) {
		return failure
	}
	return nil
}

// borrowWithAdditions returns the base's requirements that the user does not have, and what the tests lack without them.
func (s *setup) borrowWithAdditions(ctx context.Context) (absent []string, lacking lack, err error) {
	s.Layers = s.layers()
	found, err := s.takeInventory(ctx)
	if err != nil {
		return nil, lack{}, err
	}
	s.installed = found.Versions
	added := those(slices.Concat(found.Absent, found.Different), s.isNew)
	if len(added) > 0 || !slices.Equal(s.wanted.Archives, s.wantedByBase.Archives) {
		if err := s.addToBorrowed(ctx, added, true); err != nil {
			return nil, lack{}, err
		}
	}
	absent = those(found.Absent, func(line string) bool { return !s.isNew(line) })
	lacking, err = s.probeIf(ctx, len(absent) > 0)
	return absent, lacking, err
}

// addToBorrowed fetches some requirements. What they depend on keeps the user's versions where it can.
// Only what the candidate has asked for comes before the user's packages.
func (s *setup) addToBorrowed(ctx context.Context, lines []string, comesFirst bool) error {
	r := s.request(wants{Lines: lists.SortedSet(lines), Options: s.wanted.Options, Links: s.wanted.Links, Archives: s.wanted.Archives})
	r.Pins = those(r.Pins, func(pin string) bool { return s.installed[nameOf(pin)] == "" })
	for _, name := range sortedKeys(s.installed) {
		pin := name + "==" + s.installed[name]
		if isPlain(pin) && !slices.ContainsFunc(lines, asksFor(name)) && !slices.Contains(s.Own, name) {
			r.Pins = append(r.Pins, pin)
		}
	}
	found, err := s.fetch(ctx, r)
	switch {
	case err != nil:
		return err
	case comesFirst:
		s.Layers = append([]layer{found}, s.Layers...)
	default:
		s.Layers = append(s.Layers, found)
	}
	return nil
}
