package typescript

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/shell"
)

// A step is one command of a script, with all that it needs to run by itself. The script
// "cd app && tsc && jest -w 2" has two steps, "(cd app && tsc)" and "(cd app && jest -w 2)".
type step struct {
	// dir is the folder of the tree that it runs in.
	dir string
	// setup holds the earlier commands that change its folder or its variables.
	setup []string
	// text is the command as the project wrote it.
	text string
	// call is the command that text starts with. It is all of text if simple is set.
	call   shell.Call
	simple bool
	// inner holds the steps of the script that a wrapper such as c8 runs. Then text is the wrapper's part alone.
	inner []step
	// delegate is the folder of the other package whose plain test script the step is from, if it is.
	delegate string
	// unheeded says that the script's exit status does not depend on the step's, as when a semicolon follows it.
	unheeded bool
}

// String returns the step as shell text.
func (s step) String() string {
	if len(s.inner) > 0 {
		return s.around(joined(s.inner))
	}
	return s.withSetup(s.text)
}

// around returns a wrapping step with the given script in place of its inner steps.
func (s step) around(script string) string {
	return s.withSetup(s.text + " sh -c " + quoted(script))
}

func (s step) withSetup(text string) string {
	if len(s.setup) == 0 {
		return text
	}
	return "(" + strings.Join(s.setup, " && ") + " && " + text + ")"
}

// joined returns a script that runs some steps as their project would.
func joined(steps []step) string {
	texts := make([]string, len(steps))
	for i, s := range steps {
		texts[i] = s.String()
	}
	return strings.Join(texts, " && ")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quoted returns text as one word of the shell.
func quoted(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

var managers = []string{"npm", "pnpm", "yarn"}

// program returns the step's words from the program that it really runs, and that program's name.
func (s step) program() (name string, words []string) {
	words = s.call.Program()
	if len(words) > 1 && slices.Contains(managers, words[0]) {
		words = words[1:]
		for len(words) > 1 && slices.Contains([]string{"exec", "run", "--", "-s", "--silent"}, words[0]) {
			words = words[1:]
		}
	}
	if len(words) == 0 {
		return "", nil
	}
	return path.Base(words[0]), words
}

// arguments returns the arguments of the step's program as they were written.
func (s step) arguments() []string {
	_, words := s.program()
	return s.call.Source[len(s.call.Source)-max(len(words)-1, 0):]
}

var (
	runnerName = regexp.MustCompile(`^(?:.*node_modules/(?:.*/)?)?_?(vitest|jest|mocha|ava|uvu|tape|tap)(?:\.[cm]?js)?$`)
	// wrappers run the command that follows their own arguments.
	wrappers = []string{"c8", "nyc", "istanbul", "dotenv", "env-cmd", "xvfb-run", "timeout"}
)

// runner returns the test runner that the step names, or "". A step that names none may still start one.
func (s step) runner() string {
	for _, inner := range s.inner {
		if name := inner.runner(); name != "" {
			return name
		}
	}
	name, words := s.program()
	wrapped := slices.ContainsFunc(s.call.Words, func(word string) bool { return slices.Contains(wrappers, word) })
	underNode := name == "node" || name == "tsx"
	for i, word := range words {
		found := runnerName.FindStringSubmatch(word)
		switch {
		case word == "--test" && (underNode || wrapped):
			return "node-test"
		case found == nil:
		case i == 0, wrapped && !underNode, underNode && strings.Contains(word, "node_modules"):
			return found[1]
		}
	}
	return ""
}

// firstRunner returns the first runner that some steps name, or "".
func firstRunner(steps []step) (name string) {
	for _, s := range steps {
		name = cmp.Or(name, s.runner())
	}
	return name
}

var linters = []string{
	"eslint", "xo", "standard", "semistandard", "ts-standard", "prettier", "biome", "oxlint", "oxfmt", "dprint", "jshint", "tslint",
	"stylelint", "markdownlint", "markdownlint-cli2", "remark", "cspell", "eclint", "editorconfig-checker", "knip",
}

// lints reports whether the step runs a linter or a formatter.
func (s step) lints() bool {
	name, words := s.program()
	return slices.Contains(linters, name) || (name == "gts" && len(words) > 1 && (words[1] == "lint" || words[1] == "check"))
}

// onlyChecksTypes reports whether the step runs a type checker that leaves nothing for later steps.
func (s step) onlyChecksTypes() bool {
	name, words := s.program()
	noOutput := slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, "--noEmit") })
	return (name == "tsc" && noOutput) || slices.Contains([]string{"tsd", "tstyche", "dtslint", "attw", "type-coverage"}, name)
}
