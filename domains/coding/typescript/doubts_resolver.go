package typescript

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// nodeModules lists the modules that Node has built in, and that need no "node:" before them.
const nodeModules = `
assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain events fs http http2
https inspector module net os path perf_hooks process punycode querystring readline repl stream string_decoder sys timers tls
trace_events tty url util v8 vm wasi worker_threads zlib
`

// namesModules holds the names of the files that may declare a package or an alias.
var namesModules = []string{
	"package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "[tj]sconfig*.json", "deno.json*",
	"*.config.*", ".babelrc*", "*.d.ts",
}

// importable is what a tree offers to an import.
type importable struct {
	// stems holds the path of each folder, and of each file without its extensions.
	stems map[string]bool
	// declared is the text of the files that name modules, and ignored that of the lists of what is not committed.
	declared, ignored string
}

func importResolver(tree domain.Files) func(string, language.Import) bool {
	offer := importable{stems: map[string]bool{".": true}}
	var declared, ignored strings.Builder
	for _, name := range tree.Paths {
		for at := stemOf(name); at != "."; at = path.Dir(at) {
			offer.stems[at] = true
		}
		for at := path.Dir(name); at != "."; at = path.Dir(at) {
			offer.stems[stemOf(at)] = true
		}
		switch {
		case path.Base(name) == ".gitignore":
			ignored.WriteString(tree.Text(name) + "\n")
		case language.Named(name, namesModules...):
			declared.WriteString(tree.Text(name) + "\n")
		}
	}
	offer.declared = strings.NewReplacer("'", `"`, "`", `"`).Replace(declared.String())
	offer.ignored = ignored.String()
	return offer.provides
}

// stemOf leaves out all extensions, since an import may give that of the compiled file, or none.
func stemOf(name string) string {
	base := path.Base(name)
	if dot := strings.Index(base[1:], "."); dot >= 0 && base != ".." {
		base = base[:dot+1]
	}
	return path.Join(path.Dir(name), base)
}

func (o importable) provides(name string, imported language.Import) bool {
	module, _, _ := strings.Cut(imported.Module, "?")
	switch {
	case module == "" || strings.ContainsAny(module, ":!") || strings.ContainsAny(module[:1], "#~$/") || strings.HasPrefix(module, "@/"):
		// A runtime or a bundler gives these their meaning.
		return true
	case module[0] == '.':
		return o.hasFile(path.Join(path.Dir(name), module))
	}
	first, rest, _ := strings.Cut(module, "/")
	if slices.Contains(strings.Fields(nodeModules), first) {
		return true
	}
	pkg := first
	if first[0] == '@' {
		pkg = path.Join(first, strings.Split(rest, "/")[0])
	}
	forms := []string{
		`"` + pkg + `"`, `"` + pkg + "/", `"` + first + "/*", `"` + first + `"`, "^" + first, " " + first + ":",
		"node_modules/" + pkg + `"`, "\n" + pkg + "@", " " + pkg + "@", `"` + pkg + "@", "@types/" + pkg + `"`,
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(o.declared, form) }) || o.isUnderSomeRoot(module)
}

// hasFile reports whether a path leads to a file of the tree, or to one that a build may make.
func (o importable) hasFile(name string) bool {
	if o.stems[stemOf(name)] || strings.HasPrefix(name, "..") {
		return true
	}
	missing := stemOf(name)
	for !o.stems[path.Dir(missing)] {
		missing = path.Dir(missing)
	}
	part := path.Base(missing)
	isGenerated := strings.ContainsAny(part[:1], "$+.") || strings.Contains(path.Base(name), ".gen") || strings.Contains(name, "generated")
	return isGenerated || strings.Contains(o.ignored, part) || strings.Contains(o.declared, "/"+part)
}

// isUnderSomeRoot reports whether a bare import could be a file of the tree, as it is where a baseUrl is set.
func (o importable) isUnderSomeRoot(module string) bool {
	wanted := "/" + stemOf(strings.TrimPrefix(module, "@"))
	for stem := range o.stems {
		if strings.HasSuffix("/"+stem, wanted) {
			return true
		}
	}
	return false
}
