package coding

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// graft returns the files to write into one tree so that it has another tree's tests, or its rules. A nil content removes its file.
//
// This is how the gate learns what a change did to the checks themselves. Suppose that a change edits both tax.py and
// test_tax.py. With the base's tests grafted into the candidate, the new tax.py faces the old test_tax.py.
//
// The rules are the tools' settings and the suppressions in the code. The tests are the test files, their data, the
// tests inside source files, and the settings again, since those decide which tests run.
func (ls languages) graft(part contracts.Part, into, from domain.Files, changed []string) (map[string][]byte, error) {
	files, err := readVersions(into, from, changed)
	if err != nil {
		return nil, err
	}
	switch part {
	case contracts.PartSettings:
		// A file of fixtures is code that the checkers read, and not their settings.
		isOfChecker := func(file versions) bool { return ls.isSettings(file) && !ls.holdsFixtures(file.name, into, from) }
		return ls.graftRules(lists.Only(files, isOfChecker)), nil
	case contracts.PartRules:
		return ls.graftRules(files), nil
	default:
		return ls.graftTests(files, into, from)
	}
}

// versions is one file as two trees have it. Ours is from the tree that is grafted into, and
// theirs is from the tree that gives the graft. Either is nil if its tree does not have the file.
type versions struct {
	name         string
	ours, theirs []byte
	// theirTree is the tree that gives the graft, if that is known.
	theirTree *domain.Files
}

func readVersions(into, from domain.Files, names []string) ([]versions, error) {
	var files []versions
	for _, name := range names {
		ours, err := into.Read(name)
		if err != nil {
			return nil, err
		}
		theirs, err := from.Read(name)
		if err != nil {
			return nil, err
		}
		files = append(files, versions{name: name, ours: ours, theirs: theirs, theirTree: &from})
	}
	return files, nil
}

// graftRules gives our files their settings, and takes out the suppressions that only ours have.
func (ls languages) graftRules(files []versions) map[string][]byte {
	grafted := map[string][]byte{}
	for _, file := range files {
		settings, configures := ls.graftSettings(file)
		l, isSource := ls.ofSource(file.name)
		switch {
		case configures:
			grafted[file.name] = settings
		case isSource && l.Suppression != nil && file.ours != nil:
			grafted[file.name] = withoutNewSuppressions(l.Suppression, file.ours, file.theirs)
		}
	}
	return grafted
}

// graftTests gives our files their settings, tests and test data. Their tests are made to use the names that our code has.
func (ls languages) graftTests(files []versions, into, from domain.Files) (map[string][]byte, error) {
	renamed := ls.findRenames(files, from, into)
	owners := ls.testFiles(from, into)
	grafted := map[string][]byte{}
	for _, file := range files {
		settings, configures := ls.graftSettings(file)
		l, isSource := ls.ofSource(file.name)
		switch {
		case configures:
			grafted[file.name] = settings
		case isSource && owners.inAnyTree(file.name):
			grafted[file.name] = renamed.apply(file.theirs, file.ours)
		case !isSource && owners.inAnyTree(file.name):
			grafted[file.name] = file.theirs
		case isSource && file.ours != nil:
			content := owners.withPartsOfFirst(file.name, file.ours)
			if l.InlineTests != nil {
				content = l.InlineTests(content, renamed.apply(file.theirs, file.ours))
			}
			grafted[file.name] = content
		}
	}
	return grafted, owners.err()
}

func (ls languages) isSettings(file versions) bool {
	_, configures := ls.graftSettings(file)
	return configures
}

// graftSettings returns our file with their settings, if it configures the tools of any language.
func (ls languages) graftSettings(file versions) (content []byte, configures bool) {
	for _, l := range ls {
		switch {
		case l.SettingsFrom != nil && file.theirTree != nil:
			content, configures = l.SettingsFrom(*file.theirTree, file.name, file.ours, file.theirs)
		case l.Settings != nil:
			content, configures = l.Settings(file.name, file.ours, file.theirs)
		}
		if configures {
			return content, true
		}
	}
	return nil, false
}
