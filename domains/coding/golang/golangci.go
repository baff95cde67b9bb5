package golang

import (
	"cmp"
	"go/ast"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pawl-dev/pawl/pkg/language"
)

// golangciConfig is a configuration of golangci-lint, in its first or its second format.
// Pawl does not run that program. It reads only what the file says of vet and of the formatters.
type golangciConfig struct {
	// dir is the folder that the file lies in.
	dir   string
	table language.Table
}

var golangciNames = []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"}

// golangciRules returns a rule for each of the named linters that golangci-lint would run in the module.
func (m module) golangciRules(linters ...string) (rules []rule) {
	config, used := m.golangci()
	if !used {
		return nil
	}
	for _, linter := range linters {
		if config.enables(linter) {
			rules = append(rules, config.rule(linter, places{path.Join(m.dir, "...")}))
		}
	}
	return rules
}

// golangci returns the configuration that applies to the module. One that CI runs without any has the defaults.
func (m module) golangci() (config golangciConfig, used bool) {
	for _, step := range m.enforcingSteps() {
		words, runs := toolWords(step, "golangci-lint")
		dir := step.Dir
		if step.Uses == "golangci/golangci-lint-action" || strings.HasPrefix(step.Uses, "golangci-lint") {
			words = append([]string{"run"}, strings.Fields(step.With["args"])...)
			dir = path.Clean(step.With["working-directory"])
			runs = true
		}
		if !runs || !slices.Contains(words, "run") || moduleOf(m.files, dir) != m.dir {
			continue
		}
		a := parseArguments(words)
		if name := path.Join(dir, cmp.Or(a.flags["config"], a.flags["c"])); m.files.Has(name) {
			return m.readGolangci(name)
		}
		used = used || !a.has("disable-all", "default", "enable-only", "disable", "D", "config", "c")
	}
	for dir := m.dir; ; dir = path.Dir(dir) {
		for _, name := range golangciNames {
			if m.files.Has(path.Join(dir, name)) {
				return m.readGolangci(path.Join(dir, name))
			}
		}
		if dir == "." {
			return golangciConfig{dir: m.dir}, used
		}
	}
}

func (m module) readGolangci(name string) (config golangciConfig, readable bool) {
	config.dir = path.Dir(name)
	text := m.files.Text(name)
	if path.Ext(name) == ".toml" {
		err := language.TOML.Decode(text, &config.table)
		return config, err == nil
	}
	// JSON is a part of YAML.
	err := yaml.Unmarshal([]byte(text), &config.table)
	return config, err == nil
}

// value returns what lies under a key with dots, or nil.
func (c golangciConfig) value(key string) any {
	var value any = c.table
	for part := range strings.SplitSeq(key, ".") {
		table, _ := value.(language.Table)
		value = table[part]
	}
	return value
}

// is reports whether any of the keys has a value.
func (c golangciConfig) is(value any, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return c.value(key) == value })
}

// texts joins the lists of strings under some keys.
func (c golangciConfig) texts(keys ...string) (texts []string) {
	for _, key := range keys {
		entries, _ := c.value(key).([]any)
		for _, entry := range entries {
			if text, isText := entry.(string); isText {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func (c golangciConfig) text(key string) string {
	text, _ := c.value(key).(string)
	return text
}

func (c golangciConfig) enables(linter string) bool {
	switch {
	case slices.Contains(c.texts("linters.disable"), linter):
		return false
	case slices.Contains(c.texts("linters.enable", "formatters.enable"), linter), c.is(true, "linters.enable-all"):
		return true
	default:
		return linter == "govet" && !c.is(true, "linters.disable-all") && !c.is("none", "linters.default") && !c.is("fast", "linters.default")
	}
}

func (c golangciConfig) rule(linter string, where places) rule {
	r := rule{Places: where, Linter: linter, Exclusions: c.exclusions(linter)}
	if linter == "gofmt" {
		r.Simplify = !c.is(false, "linters-settings.gofmt.simplify", "formatters.settings.gofmt.simplify")
	}
	if linter != "govet" {
		return r
	}
	r.Except = c.texts("linters-settings.govet.disable", "linters.settings.govet.disable")
	if c.is(true, "linters-settings.govet.disable-all", "linters.settings.govet.disable-all") {
		enabled := c.texts("linters-settings.govet.enable", "linters.settings.govet.enable")
		for _, analyzer := range slices.Concat(vettedByGoTest, otherAnalyzers) {
			if !slices.Contains(enabled, analyzer) {
				r.Except = append(r.Except, analyzer)
			}
		}
	}
	return r
}

const (
	// The first format leaves these out unless it is told not to.
	defaultFolders = `(^|/)(third_party|examples|Godeps|builtin)/`
	// The second leaves the same messages out under its preset for common false positives.
	defaultMessages = `possible misuse of unsafe.Pointer|should have signature`
)

func (c golangciConfig) exclusions(linter string) (all []exclusion) {
	firstFormat := c.value("version") == nil
	paths := c.texts("run.skip-dirs", "run.skip-files", "issues.exclude-dirs", "issues.exclude-files")
	if linter == "govet" {
		paths = append(paths, c.texts("linters.exclusions.paths")...)
	} else {
		paths = append(paths, c.texts("formatters.exclusions.paths")...)
	}
	if c.is(false, "run.tests") {
		paths = append(paths, `_test\.go$`)
	}
	if firstFormat && !c.is(false, "run.skip-dirs-use-default", "issues.exclude-dirs-use-default") {
		paths = append(paths, defaultFolders)
	}
	for _, pattern := range paths {
		// An expression for a folder may be anchored at the folder's end.
		if folder, anchored := strings.CutSuffix(pattern, "$"); anchored {
			pattern = folder + "($|/)"
		}
		all = append(all, exclusion{Dir: c.dir, Path: pattern})
	}
	messages := c.texts("issues.exclude")
	hasPreset := slices.Contains(c.texts("linters.exclusions.presets"), "common-false-positives")
	if hasPreset || (firstFormat && !c.is(false, "issues.exclude-use-default")) {
		messages = append(messages, defaultMessages)
	}
	for _, pattern := range messages {
		all = append(all, exclusion{Text: pattern})
	}
	return append(all, c.exclusionRules(linter)...)
}

// exclusionRules reads the rules that name the linter, or no linter. A condition
// on the source line is not read, so such a rule excuses more here than it would there.
func (c golangciConfig) exclusionRules(linter string) (all []exclusion) {
	for _, key := range []string{"issues.exclude-rules", "linters.exclusions.rules"} {
		entries, _ := c.value(key).([]any)
		for _, entry := range entries {
			table, _ := entry.(language.Table)
			written := golangciConfig{table: table}
			if linters := written.texts("linters"); len(linters) == 0 || slices.Contains(linters, linter) {
				all = append(all, exclusion{
					Dir:        c.dir,
					Path:       written.text("path"),
					PathExcept: written.text("path-except"),
					Text:       written.text("text"),
				})
			}
		}
	}
	return all
}

var nolint = regexp.MustCompile(`^//\s*nolint(?::\s*([\w-]+(?:\s*,\s*[\w-]+)*))?(\s|$)`)

// excusedFrom reports whether golangci-lint would pass over a linter's finding on a line.
// Line 0 stands for a finding that may be anywhere in the file.
func (s *source) excusedFrom(linter string, line int) bool {
	if ast.IsGenerated(s.file) {
		return true
	}
	for _, group := range s.file.Comments {
		for _, comment := range group.List {
			found := nolint.FindStringSubmatch(comment.Text)
			if found == nil {
				continue
			}
			named := strings.Split(strings.ReplaceAll(found[1], " ", ""), ",")
			applies := found[1] == "" || slices.Contains(named, linter) || slices.Contains(named, "all")
			if applies && (line == 0 || s.commentCovers(group, line)) {
				return true
			}
		}
	}
	return false
}

// commentCovers reports whether a line is a comment's own, or belongs to the code that starts right under the comment.
func (s *source) commentCovers(group *ast.CommentGroup, line int) bool {
	last := s.line(group.End())
	if line <= last {
		return line >= s.line(group.Pos())
	}
	column := s.fset.Position(group.Pos()).Column
	for node := range ast.Preorder(s.file) {
		start := s.fset.PositionFor(node.Pos(), false)
		if start.Line == last+1 && start.Column == column && line <= s.line(node.End()) {
			return true
		}
	}
	return false
}
