package cmake

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// guarded is a command, with the folder of its file and the options that must be switched on for it to run.
type guarded struct {
	statement
	dir     string
	options []string
}

// guards returns the options that are off by default and that decide whether a changed source file is built.
// It leaves out one behind which the change has moved tests, since those must count as lost.
func guards(base, candidate domain.Files, dir string, changed []string) []string {
	before := guardedCommands(base, dir)
	after := guardedCommands(candidate, dir)
	var options []string
	for _, source := range changed {
		if isSource(source) && base.Has(source) {
			options = append(options, guardsOf(source, before)...)
		}
		if isSource(source) && candidate.Has(source) {
			options = append(options, guardsOf(source, after)...)
		}
	}
	hiding := hidingOptions(before, after)
	options = slices.DeleteFunc(options, func(option string) bool { return slices.Contains(hiding, option) })
	return lists.SortedSet(options)
}

func guardedCommands(files domain.Files, dir string) []guarded {
	var off []string
	for _, s := range ownStatements(files, dir) {
		isOff := len(s.arguments) < 3 || strings.EqualFold(s.arguments[2], "off") || strings.EqualFold(s.arguments[2], "false")
		if s.name == "option" && isOff && plainName.MatchString(s.first()) {
			off = append(off, s.first())
		}
	}
	// The main check switches these on.
	on := testOptions(files, dir)
	off = slices.DeleteFunc(off, func(option string) bool { return slices.Contains(on, option) })
	var commands []guarded
	for name, list := range ownListFiles(files, dir) {
		commands = append(commands, withGuards(list, guarded{dir: path.Dir(name)}, off)...)
	}
	return commands
}

// hidingOptions returns the options around the commands about tests that always ran before, and no longer do.
func hidingOptions(before, after []guarded) []string {
	identity := func(command guarded) string { return command.name + " " + strings.Join(command.arguments, " ") }
	hidden := map[string]bool{}
	for _, command := range before {
		if len(command.options) == 0 && namesTests(identity(command)) {
			hidden[identity(command)] = true
		}
	}
	for _, command := range after {
		if len(command.options) == 0 {
			delete(hidden, identity(command))
		}
	}
	var options []string
	for _, command := range after {
		if hidden[identity(command)] {
			options = append(options, command.options...)
		}
	}
	return options
}

// guardsOf returns the options around the commands that add a file's folder, and
// around those that name the file unless one of these always runs.
func guardsOf(source string, commands []guarded) []string {
	var ofFolders, ofFile []string
	isAlwaysNamed := false
	namesFile := func(argument string) bool {
		name := path.Base(unquoted(argument))
		// Test programs are often made in a loop over a list of their names.
		return name == path.Base(source) || isTest(source) && name+path.Ext(source) == path.Base(source)
	}
	for _, command := range commands {
		if command.name == "add_subdirectory" && language.Within(source, path.Join(command.dir, command.first())) {
			ofFolders = append(ofFolders, command.options...)
		}
		if slices.ContainsFunc(command.arguments, namesFile) {
			ofFile = append(ofFile, command.options...)
			isAlwaysNamed = isAlwaysNamed || len(command.options) == 0
		}
	}
	if isAlwaysNamed {
		return ofFolders
	}
	return append(ofFolders, ofFile...)
}

// withGuards lists the commands of a block, which inherit its folder and its options.
func withGuards(list []statement, block guarded, off []string) []guarded {
	var commands []guarded
	for _, s := range list {
		command := guarded{statement: s, dir: block.dir, options: block.options}
		commands = append(commands, command)
		firstBranch := 0
		if s.name == "if" {
			firstBranch = slices.IndexFunc(s.body, func(inner statement) bool { return inner.name == "else" || inner.name == "elseif" })
			command.options = slices.Concat(block.options, required(s.arguments, off))
		}
		if firstBranch < 0 {
			firstBranch = len(s.body)
		}
		commands = append(commands, withGuards(s.body[:firstBranch], command, off)...)
		commands = append(commands, withGuards(s.body[firstBranch:], block, off)...)
	}
	return commands
}

// required returns those of the options that a condition wants to be on.
func required(condition, options []string) []string {
	var wanted []string
	for i, word := range condition {
		word = strings.Trim(word, `"${}`)
		if slices.Contains(options, word) && (i == 0 || condition[i-1] != "NOT") {
			wanted = append(wanted, word)
		}
	}
	return wanted
}
