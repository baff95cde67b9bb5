package typescript

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// Scripts can call each other in a circle, and can fan out. Past these limits a call is left to the package manager.
const (
	maxScriptDepth = 8
	maxScriptCalls = 2000
)

// A splitter takes shell text apart into steps. It is passed by value, as the shell passes its state to a subshell.
type splitter struct {
	// project is the package whose scripts the text can call. Without one, such calls stay as they are.
	project *project
	// context holds the folder, the setup and the delegate of the next step.
	context step
	depth   int
	calls   *int
}

// split returns the steps of some shell text that runs in a folder.
func split(dir, text string) []step {
	return splitter{context: step{dir: dir}, calls: new(int)}.split(text)
}

// expand is split for text that runs in the package, with the steps of each script in place of the call to it.
func (p project) expand(text string) []step {
	return splitter{project: &p, context: step{dir: p.dir}, calls: new(int)}.split(text)
}

// script returns the steps of one of the package's scripts, with those of its pre and post scripts.
func (p project) script(name string) []step {
	return splitter{project: &p, context: step{dir: p.dir}, calls: new(int)}.runScript(scriptCall{project: p, name: name})
}

// Statements that use these depend on one shell, and cannot run apart.
var entangled = regexp.MustCompile(`\$[?!]|<<|\b(trap|wait|pushd)\b|\(\)|\$\(`)

func (sp splitter) split(text string) []step {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return []step{sp.leaf("sh -c "+quoted(text), false)}
	}
	return sp.statements(text, file.Stmts)
}

func source(text string, first, last *syntax.Stmt) string {
	end := last.End().Offset()
	if last.Semicolon.IsValid() && !last.Background {
		end = last.Semicolon.Offset()
	}
	return strings.TrimSpace(text[first.Pos().Offset():end])
}

// A script that goes on after one of these does not care whether it failed.
var mayFail = regexp.MustCompile(`^(\[|test|rm|rmdir|mkdir|kill|grep|which|command) `)

func (sp splitter) statements(text string, list []*syntax.Stmt) (steps []step) {
	if len(list) == 0 {
		return nil
	}
	whole := source(text, list[0], list[len(list)-1])
	background := slices.ContainsFunc(list, func(s *syntax.Stmt) bool { return s.Background })
	if background || (len(list) > 1 && entangled.MatchString(whole)) {
		return []step{sp.leaf("eval "+quoted(whole), false)}
	}
	wasUnheeded := sp.context.unheeded
	for i, statement := range list {
		own := source(text, statement, statement)
		sp.context.unheeded = wasUnheeded || !sp.heeds(text, list, i)
		if i < len(list)-1 && mayFail.MatchString(own) {
			steps = append(steps, sp.leaf("("+own+" || true)", false))
			continue
		}
		steps = append(steps, sp.statement(text, statement)...)
	}
	return steps
}

// heeds reports whether the status of one of a list's statements can become that of the list.
func (sp splitter) heeds(text string, list []*syntax.Stmt, index int) bool {
	exits := func(s *syntax.Stmt) bool { return strings.HasPrefix(source(text, s, s)+" ", "exit ") }
	stopsAtFailure := slices.ContainsFunc(sp.context.setup, func(command string) bool {
		flags := strings.Fields(command)
		isShortFlag := len(flags) > 1 && strings.HasPrefix(flags[1], "-") && strings.Contains(flags[1], "e")
		return strings.HasPrefix(command, "set -") && (isShortFlag || slices.Contains(flags, "errexit"))
	})
	switch {
	case slices.ContainsFunc(list[:index], exits):
		return false
	case index == len(list)-1 || exits(list[index]) || stopsAtFailure:
		return true
	default:
		return source(text, list[index+1], list[index+1]) == "exit"
	}
}

// statement returns one statement's steps. If it changes the shell's state, the splitter keeps that for later steps.
func (sp *splitter) statement(text string, statement *syntax.Stmt) []step {
	own := source(text, statement, statement)
	plain := len(statement.Redirs) == 0 && !statement.Negated
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt && !strings.HasPrefix(own, "[ ") && !strings.HasPrefix(own, "test ") {
			steps := sp.statement(text, command.X)
			return append(steps, sp.statement(text, command.Y)...)
		}
		return []step{sp.leaf("("+own+")", false)}
	case *syntax.Subshell:
		if plain {
			return sp.statements(text, command.Stmts)
		}
	case *syntax.DeclClause:
		sp.keep(own)
		return nil
	case *syntax.CallExpr:
		return sp.command(sp.leaf(own, plain))
	}
	return []step{sp.leaf(own, false)}
}

func (sp splitter) leaf(text string, simple bool) step {
	s := sp.context
	s.text = text
	s.simple = simple
	if calls := shell.Calls(text); len(calls) > 0 {
		s.call = calls[0]
	}
	return s
}

func (sp *splitter) keep(command string) {
	sp.context.setup = lists.Plus(sp.context.setup, command)
}

func (sp *splitter) command(s step) []step {
	words := s.call.Words
	switch {
	case len(words) == 2 && words[0] == "cd":
		sp.keep(s.text)
		sp.context.dir = path.Join(sp.context.dir, words[1])
		return nil
	case len(words) == 0 || slices.Contains([]string{".", "source", "set", "unset", "ulimit", "umask"}, words[0]):
		sp.keep(s.text)
		return nil
	case !s.simple || sp.depth >= maxScriptDepth || *sp.calls >= maxScriptCalls:
		return []step{s}
	}
	for i := range words {
		if steps, found := sp.nested(s, i); found {
			return steps
		}
	}
	return []step{s}
}

// nested returns the steps of a command if, from one of its words on, it runs other scripts.
func (sp splitter) nested(s step, start int) (steps []step, found bool) {
	before := s.call.Source[:start]
	variables, onlyVariables := assignments(before)
	wrapped := slices.ContainsFunc(before, func(word string) bool { return slices.Contains(wrappers, word) })
	if !onlyVariables && !wrapped {
		return nil, false
	}
	if wrapped {
		sp.context.setup = nil
	} else if all := slices.Concat(s.call.Env, variables); len(all) > 0 {
		sp.keep("export " + strings.Join(all, " "))
	}
	steps, found = sp.scriptsRunBy(s.call.Words[start:], s.call.Source[start:])
	if !found || !wrapped || len(steps) == 0 {
		return steps, found
	}
	s.text = strings.Join(slices.Concat(s.call.Env, before), " ")
	s.inner = steps
	s.simple = false
	return []step{s}, true
}

// assignments returns the variables that some words before a program set, and whether that is all that they do.
func assignments(words []string) (variables []string, only bool) {
	for _, word := range words {
		switch {
		case strings.Index(word, "=") > 0 && word[0] != '-':
			variables = append(variables, word)
		case word != "env" && word != "cross-env" && word != "npx":
			return nil, false
		}
	}
	return variables, true
}

// The shell would change a word that has one of these outside single quotes.
var literalScript = regexp.MustCompile("^('[^']*'|\\\\')+$|^\"[^$`]*\"$")

func (sp splitter) scriptsRunBy(words, written []string) (steps []step, found bool) {
	sp.depth++
	*sp.calls++
	if len(words) == 3 && words[0] == "sh" && words[1] == "-c" && literalScript.MatchString(written[2]) {
		return sp.split(words[2]), true
	}
	if sp.project == nil {
		return nil, false
	}
	here := *sp.project
	if sp.context.dir != here.dir {
		here = readProject(here.files, sp.context.dir)
	}
	calls, found := here.scriptCalls(words, written)
	for _, call := range calls {
		steps = append(steps, sp.runScript(call)...)
	}
	return steps, found
}

func (sp splitter) runScript(call scriptCall) (steps []step) {
	target := call.project
	if target.dir != sp.context.dir {
		// Both are paths in the tree, so Rel cannot fail.
		way, _ := filepath.Rel(sp.context.dir, target.dir)
		sp.keep("cd " + quoted(way))
		sp.context.dir = target.dir
	}
	if target.dir != sp.project.dir {
		sp.keep(`export PATH="$PWD/node_modules/.bin:$PATH"`)
		if call.name == "test" && len(call.args) == 0 {
			sp.context.delegate = target.dir
		}
	}
	sp.project = &target
	names := []string{"pre" + call.name, call.name, "post" + call.name}
	if call.bare || chooseManager(target.files, target.top).berry() {
		names = []string{call.name}
	}
	for _, name := range names {
		text := target.Scripts[name]
		if name == call.name && text != "" {
			text = strings.Join(append([]string{text}, call.args...), " ")
		}
		steps = append(steps, sp.withVariables(name, text).split(text)...)
	}
	return steps
}

// withVariables sets those of the package manager's variables that a script's text names.
func (sp splitter) withVariables(script, text string) splitter {
	variables := sp.project.variables(script)
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if strings.Contains(text, name) {
			sp.keep("export " + name + "=" + quoted(variables[name]))
		}
	}
	return sp
}

var variableName = regexp.MustCompile(`^\w+$`)

// variables returns what a package manager tells a script about itself.
func (m manifest) variables(script string) map[string]string {
	variables := map[string]string{"npm_lifecycle_event": script, "npm_package_name": m.Name, "npm_package_version": m.Version}
	for key, value := range m.Config {
		if variableName.MatchString(key) {
			variables["npm_package_config_"+key] = fmt.Sprint(value)
		}
	}
	return variables
}
