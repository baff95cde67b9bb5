// Package typescript is the coding domain's plugin for TypeScript and JavaScript.
//
// It runs a project's own scripts. A test script such as "npm run build && c8 ava" is taken apart into steps, which
// all run even if one fails (script.go). Each Node.js process of a step loads a hook, which adds a reporter if
// the process is a test runner and notes the files that it loads (the folder hook). A step in which no runner
// reports counts by its exit code (verdict.go).
//
// The project's own package manager installs a copy of its manifests, with no script (fetch.go). The result is
// copied into each checkout, where the dependencies' install scripts (install.go) and the project's build (build.go) run offline.
package typescript

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

var extensions = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}

var dialect = language.Dialect{
	Literal: regexp.MustCompile("(//.*|/\\*(?s:.*?)\\*/)|\"(?:\\\\.|[^\\\\\"\n])*\"|'(?:\\\\.|[^\\\\'\n])*'|`(?s:\\\\.|[^\\\\`])*`"),
	Declaration: regexp.MustCompile(`(?m)\b(?:function\*?|class|interface|enum)\s+(\w+)|^(?:export )?(?:const|let|var|type)\s+(\w+)` +
		`|\bexports\.(\w+)\s*=` +
		`|^(?:  |    |\t)(?:(?:public|private|protected|static|async|readonly|get) )*(\w+)(?:\??: |\([^\n]*\{\r?$)`),
	Holder: regexp.MustCompile(`(?m)\b(?:function\*?|class|interface|enum)\s+(\w+)|^(?:export )?(?:const|let|var|type)\s+(\w+)`),
	Import: regexp.MustCompile(`(?m)^import\b[^'"]*['"][^'"]*['"];?|^(const|let|var) [^=]*= require\([^)]*\);?`),
}

var (
	testFile    = regexp.MustCompile(`(^|/)(tests?|specs?|e2e)/|(^|[/._-])(test|spec)(-d)?\.\w+$|(^|/)test-[^/]*$`)
	suppression = regexp.MustCompile(`@ts-(ignore|expect-error|nocheck)|eslint-disable(-next-line|-line)?|/\*\s*(eslint|globals?) [^*]*\*/`)
	// undeclared has a missing module's name in its second group, and any other missing name in one of the others.
	undeclared = regexp.MustCompile(`(?:Cannot find name|exported member(?: named)?|export named|Property) '(\w+)'` +
		`|(?:Cannot find module|Failed to (?:load url|resolve import)) ['"]?[^\s'"]*?(\w+)(?:\.\w+)?['"\s]` +
		`|'?(\w+)'? is not defined`)
	ranNothing = regexp.MustCompile(`(?m)^(# |ℹ )pass 0$|^No test(s| files) found` +
		`|^ *Tests:? +(\d+ (skipped|todo),? ?\|? ?)+(\(\d+\)|\d+ total)`)
)

// Language returns the plugin.
func Language() language.Language {
	return language.Language{
		Toolchain:    domain.Toolchain{ID: "typescript", Locate: locate, Registries: registries},
		Aliases:      []string{"javascript", "ts", "js", "node"},
		Extensions:   extensions,
		Manifests:    []string{"package.json", "package-lock.json", "pnpm-lock.yaml", "pnpm-workspace.yaml", "yarn.lock", "tsconfig*.json"},
		Litter:       []string{"node_modules", "*.tsbuildinfo", ".eslintcache"},
		Checks:       checks,
		Configure:    configure,
		Scaffold:     scaffold,
		Measure:      measure,
		ByHand:       commandByHand,
		RanNoTest:    ranNothing.MatchString,
		IsTest:       testFile.MatchString,
		Settings:     settings,
		SettingsFrom: settingsFrom,
		Suppression:  suppression,
		Grammar:      grammar,
		Idioms:       idioms,
		Declarations: declarations,
		Review:       dialect.Review,
		Dependencies: dependencies,
		Fix:          language.Fixers(eslintFixer),
		Depend:       depend,
		Server:       server,
		Direct:       direct,
	}
}

var testTitle = regexp.MustCompile("(?m)^\\s*(?:it|test)\\s*\\(\\s*([\"'`].*?[\"'`])\\s*,")

// declarations counts each test's title among a file's names, so that a deleted test is noticed even in a file that does not load.
func declarations(content []byte) []string {
	names := dialect.Declarations(content)
	for _, title := range testTitle.FindAllSubmatch(content, -1) {
		names = append(names, string(title[1]))
	}
	return names
}

var scaffold = map[string]string{
	".gitignore": "node_modules/\n", "src/index.ts": "export {};\n",
	"package.json": `{
  "name": "app",
  "private": true,
  "type": "module",
  "scripts": { "test": "vitest run" },
  "devDependencies": { "typescript": "^5.9.0", "vitest": "^3.2.0" }
}
`,
	"tsconfig.json": `{
  "compilerOptions": { "strict": true, "noEmit": true, "skipLibCheck": true, "target": "es2022", "module": "preserve" }
}
`,
}

// reading is a check of one package.
type reading struct{ *language.Reading }

var sensors = map[string]func(reading, context.Context) error{
	"build":  reading.tsc,
	"eslint": reading.eslint,
	"lint":   reading.lint,
	"test":   reading.test,
}

func measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	sensor, known := sensors[check.Sensor]
	if !known {
		return contracts.Report{}, fmt.Errorf("the TypeScript plugin has no sensor %q", check.Sensor)
	}
	r := reading{&language.Reading{Site: site, Check: check, Scope: scope, Dialect: dialect, Undeclared: undeclared}}
	return r.Done(sensor(r, ctx))
}

func dependencies(name string, content []byte) map[string]string {
	versions := map[string]string{}
	if path.Base(name) == "package.json" {
		m := parseManifest(string(content))
		maps.Copy(versions, m.DevDependencies)
		maps.Copy(versions, m.Dependencies)
	}
	return versions
}

func direct(r contracts.Residual) string {
	missing := undeclared.FindStringSubmatch(r.Message)
	switch {
	case r.Class == language.TestFailure || missing == nil:
		return ""
	case missing[2] != "":
		return "Create the module " + missing[2] + ", correct the import's path, or add its package to package.json."
	default:
		return "Declare and export " + missing[1] + missing[3] + ", import it, or correct its spelling. Search for it first."
	}
}
