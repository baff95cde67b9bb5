package coding

import (
	"errors"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// graft implements domain.Domain.Graft.
func (ls languages) graft(part contracts.Part, into, from domain.Files, changed []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	var renamed renames
	if part == contracts.PartTests {
		renamed = ls.renames(from, into, changed)
	}
	for _, name := range changed {
		ours, errOurs := into.Read(name)
		theirs, errTheirs := from.Read(name)
		isFixture, errFixture := ls.isFixture(part, name, into, from)
		if err := errors.Join(errOurs, errTheirs, errFixture); err != nil {
			return nil, err
		}
		l, isSource := ls.ofSource(name)
		switch content, configures := ls.settings(name, ours, theirs); {
		case configures:
			files[name] = content
		case part == contracts.PartRules && isSource && l.Suppression != nil && ours != nil:
			files[name] = unsuppressed(l.Suppression, ours, theirs)
		case part == contracts.PartRules:
		case isSource && ls.isTest(name):
			files[name] = renamed.apply(theirs, ours)
		case isFixture:
			files[name] = theirs
		case isSource && l.InlineTests != nil && ours != nil:
			files[name] = l.InlineTests(ours, renamed.apply(theirs, ours))
		}
	}
	return files, nil
}

func (ls languages) settings(name string, into, from []byte) ([]byte, bool) {
	for _, l := range ls {
		if l.Settings == nil {
			continue
		}
		if content, configures := l.Settings(name, into, from); configures {
			return content, true
		}
	}
	return nil, false
}
