// Package rust is the coding domain's plugin for Rust.
//
// It has two halves. One chooses checks from a tree's text alone: it reads the manifests, the
// CI's commands and the #[cfg] attributes, and writes each choice down as a cargo command,
// such as "cargo test --features=json". The other runs such a command and reads what cargo
// says. The first half guesses, and only ever adds a run. What was compiled and what passed is cargo's word.
package rust

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var dialect = language.Dialect{
	Literal: regexp.MustCompile(`(//.*|/\*(?s:.*?)\*/)|r##"(?s:.*?)"##|r#"(?s:.*?)"#|\br"[^"]*"|"(?s:\\.|[^\\"])*"` +
		`|'(?:\\[^\n][^'\n]{0,8}|[^\\'\n])'`),
	Declaration: regexp.MustCompile(`(?m)\b(?:fn|struct|enum|trait|type|static|mod|macro_rules!)\s+(\w+)|\bconst\s+(\w+)\s*:` +
		`|^\s+(?:pub\S* )?(\w+): [^=\n]*,\r?$|^\s+([A-Z]\w*)(?:,|\([^=\n]*\),| \{)\r?$`),
	Holder: regexp.MustCompile(`\b(?:fn|struct|enum|trait)\s+(\w+)`),
	Import: regexp.MustCompile(`(?m)^\s*(pub )?use [^;]*;`),
}

var (
	testFile = regexp.MustCompile(`(^|/)(tests/|tests?\.rs$|[^/]*_tests?\.rs$)`)
	// suppression also matches a condition that may never be true, since that takes code out of the build with its findings.
	suppression = regexp.MustCompile(`#!?\[\s*(` +
		`(allow|expect|warn)\s*\([^\]]*\)` +
		`|rustfmt::skip` +
		`|cfg_attr\([^\]]*\b(allow|expect)\b[^\]]*` +
		`|cfg\(\s*(any\(\s*\)|not\(all\(\)\)|feature\b[^\]]*|false|FALSE|never|ignore)\)` +
		`)\s*\]`)
	undeclared = regexp.MustCompile(`(?:cannot find \w+(?: \w+)*|no \w+(?: \w+)* named|no field|unresolved imports?` +
		"|undeclared \\w+|could not find) `(?:\\w+::)*(\\w+)`")
	results = regexp.MustCompile(`(?m)^test result: ok\. (\d+) passed`)
)

// Language returns the plugin.
func Language() language.Language {
	return language.Language{
		Toolchain:    domain.Toolchain{ID: "rust", Locate: locate, Registries: registries},
		Extensions:   []string{".rs"},
		Manifests:    []string{"Cargo.toml", "Cargo.lock"},
		Litter:       litter,
		Checks:       checks,
		Configure:    configure,
		Reach:        reach,
		Scaffold:     scaffold,
		Measure:      measure,
		Repeater:     repeater,
		ByHand:       byHand,
		RanNoTest:    ranNoTest,
		IsTest:       testFile.MatchString,
		Settings:     settings,
		InlineTests:  graftTests,
		Suppression:  suppression,
		Grammar:      grammar,
		Idioms:       idioms,
		Declarations: dialect.Declarations,
		Review:       dialect.Review,
		Dependencies: dependencies,
		Fix:          language.Fixers(fixers...),
		Depend:       depend,
		Server:       server,
		Direct:       direct,
	}
}

var litter = []string{
	"**/target/debug/", "**/target/release/", "**/target/doc/", "**/target/tmp/", "**/target/CACHEDIR.TAG", "**/target/.rust*.json",
}

var scaffold = map[string]string{
	"Cargo.toml": "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
	"src/lib.rs": "\n",
	".gitignore": "/target\n",
}

var sensors = map[string]func(*workspace, context.Context) error{
	"build":  (*workspace).check,
	"clippy": (*workspace).lint,
	"format": (*workspace).format,
	"test":   (*workspace).test,
}

func measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	sensor, known := sensors[check.Sensor]
	if !known {
		return contracts.Report{}, fmt.Errorf("the Rust plugin has no sensor %q", check.Sensor)
	}
	if check.Sensor == "test" && len(scope.Cover) > 0 {
		return cover(ctx, site, upgraded(check), scope)
	}
	w, err := load(ctx, site, upgraded(check), scope)
	if err == nil && !w.Dark {
		err = sensor(w, ctx)
	}
	return w.Done(err)
}

func ranNoTest(output string) bool {
	all := results.FindAllStringSubmatch(output, -1)
	return len(all) > 0 && lists.All(all, func(result []string) bool { return result[1] == "0" })
}

func dependencies(name string, content []byte) map[string]string {
	versions := map[string]string{}
	if path.Base(name) != "Cargo.toml" {
		return versions
	}
	m := parseManifest(string(content))
	tables := []language.Table{m.Dependencies, m.Dev, m.Build}
	if m.Workspace != nil {
		tables = append(tables, m.Workspace.Dependencies)
	}
	for _, table := range tables {
		for crate, version := range table {
			versions[crate] = strings.TrimPrefix(fmt.Sprint(version), "map")
		}
	}
	return versions
}

func direct(r contracts.Residual) string {
	missing := undeclared.FindStringSubmatch(r.Message)
	switch {
	case r.Class == language.Format:
		return "Run cargo fmt."
	case r.Class == language.TestFailure:
		return ""
	case missing != nil:
		return "Declare " + missing[1] + ", bring it into scope with use, or correct its spelling. Search for it first."
	case strings.Contains(r.Message, "help: "):
		return "Follow the compiler's help if it keeps what the code is meant to do. Do not allow the lint."
	default:
		return ""
	}
}
