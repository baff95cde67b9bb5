package rust

import (
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// condition is a predicate of #[cfg]: a name with or without a value, or all, any or not of some more.
type condition struct {
	name, value string
	operands    []condition
}

func allOf(conditions ...condition) condition { return condition{name: "all", operands: conditions} }

func noneOf(conditions ...condition) condition { return condition{name: "not", operands: conditions} }

var conditionToken = regexp.MustCompile(`"[^"]*"|[\w$]+|[(),=]`)

// maxNesting bounds the depth of a condition, and of a tree of modules.
const maxNesting = 64

// parseCondition reads the first predicate of some text.
func parseCondition(text string) condition {
	c, _ := takeCondition(conditionToken.FindAllString(text, -1), 0)
	return c
}

func takeCondition(tokens []string, depth int) (c condition, rest []string) {
	if len(tokens) == 0 || depth > maxNesting {
		return c, nil
	}
	c.name = tokens[0]
	rest = tokens[1:]
	if len(rest) > 1 && rest[0] == "=" {
		c.value = strings.Trim(rest[1], `"`)
		return c, rest[2:]
	}
	if len(rest) == 0 || rest[0] != "(" {
		return c, rest
	}
	rest = rest[1:]
	for len(rest) > 0 && rest[0] != ")" {
		if rest[0] == "," {
			rest = rest[1:]
			continue
		}
		var operand condition
		operand, rest = takeCondition(rest, depth+1)
		c.operands = append(c.operands, operand)
	}
	return c, rest[min(1, len(rest)):]
}

// features lists those that a condition asks about.
func (c condition) features() (names []string) {
	if c.name == "feature" {
		return []string{c.value}
	}
	for _, operand := range c.operands {
		names = lists.SortedSet(names, operand.features())
	}
	return names
}

// truth is the value of a condition. It is maybe for one that a build script or a compiler flag decides.
type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(fact bool) truth {
	if fact {
		return yes
	}
	return no
}

// configuration is one way to compile a package.
type configuration struct {
	features map[string]bool
	platform platform
	test     bool
}

func (c condition) under(config configuration) truth {
	switch c.name {
	case "all":
		least := yes
		for _, operand := range c.operands {
			least = min(least, operand.under(config))
		}
		return least
	case "any":
		most := no
		for _, operand := range c.operands {
			most = max(most, operand.under(config))
		}
		return most
	case "not":
		return yes - condition{name: "any", operands: c.operands}.under(config)
	case "feature":
		return truthOf(config.features[c.value])
	case "test":
		return truthOf(config.test)
	case "true":
		return yes
	case "false", "doc", "docsrs", "miri":
		return no
	default:
		return config.platform.has(c.name, c.value)
	}
}

// platform is a target that rustup offers, with what #[cfg] can ask about it.
type platform struct {
	triple, arch, os, family, env, vendor, width, endian string
}

// platforms are those that code is most often written for. The usual hosts come first.
var platforms = []platform{
	{"x86_64-unknown-linux-gnu", "x86_64", "linux", "unix", "gnu", "unknown", "64", "little"},
	{"aarch64-unknown-linux-gnu", "aarch64", "linux", "unix", "gnu", "unknown", "64", "little"},
	{"x86_64-pc-windows-gnu", "x86_64", "windows", "windows", "gnu", "pc", "64", "little"},
	{"x86_64-pc-windows-msvc", "x86_64", "windows", "windows", "msvc", "pc", "64", "little"},
	{"aarch64-apple-darwin", "aarch64", "macos", "unix", "", "apple", "64", "little"},
	{"x86_64-apple-darwin", "x86_64", "macos", "unix", "", "apple", "64", "little"},
	{"wasm32-unknown-unknown", "wasm32", "unknown", "wasm", "", "unknown", "32", "little"},
	{"wasm32-wasip1", "wasm32", "wasi", "wasm", "p1", "unknown", "32", "little"},
	{"x86_64-unknown-linux-musl", "x86_64", "linux", "unix", "musl", "unknown", "64", "little"},
	{"i686-unknown-linux-gnu", "x86", "linux", "unix", "gnu", "unknown", "32", "little"},
	{"armv7-unknown-linux-gnueabihf", "arm", "linux", "unix", "gnu", "unknown", "32", "little"},
	{"riscv64gc-unknown-linux-gnu", "riscv64", "linux", "unix", "gnu", "unknown", "64", "little"},
	{"powerpc64-unknown-linux-gnu", "powerpc64", "linux", "unix", "gnu", "unknown", "64", "big"},
	{"s390x-unknown-linux-gnu", "s390x", "linux", "unix", "gnu", "unknown", "64", "big"},
	{"aarch64-linux-android", "aarch64", "android", "unix", "", "unknown", "64", "little"},
	{"aarch64-apple-ios", "aarch64", "ios", "unix", "", "apple", "64", "little"},
	{"x86_64-unknown-freebsd", "x86_64", "freebsd", "unix", "", "unknown", "64", "little"},
	{"x86_64-unknown-netbsd", "x86_64", "netbsd", "unix", "", "unknown", "64", "little"},
	{"x86_64-unknown-illumos", "x86_64", "illumos", "unix", "", "unknown", "64", "little"},
	{"x86_64-unknown-redox", "x86_64", "redox", "unix", "relibc", "unknown", "64", "little"},
	{"thumbv7em-none-eabihf", "arm", "none", "", "", "unknown", "32", "little"},
}

func host() platform {
	arch := map[string]string{"amd64": "x86_64", "arm64": "aarch64", "386": "x86"}[runtime.GOARCH]
	system := strings.Replace(runtime.GOOS, "darwin", "macos", 1)
	i := slices.IndexFunc(platforms, func(p platform) bool { return p.os == system && (p.arch == arch || p.arch == runtime.GOARCH) })
	return platforms[max(i, 0)]
}

func (p platform) has(name, value string) truth {
	if name == "unix" || name == "windows" {
		return truthOf(p.family == name)
	}
	facts := map[string]string{
		"target_arch": p.arch, "target_os": p.os, "target_family": p.family, "target_env": p.env,
		"target_vendor": p.vendor, "target_pointer_width": p.width, "target_endian": p.endian,
	}
	fact, known := facts[name]
	if !known {
		return maybe
	}
	return truthOf(fact == value)
}
