package golang

import (
	"bytes"
	"cmp"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io"
	"math/bits"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// variant is a choice of what gets built. The zero value is what the go command builds on this machine.
type variant struct {
	Tags []string `json:"tags,omitempty"`
	// Platform is another system's GOOS/GOARCH. Code for one is only type-checked, and without cgo.
	Platform string `json:"platform,omitempty"`
	NoCgo    bool   `json:"no_cgo,omitempty"`
}

// name tells the variant from others, in a check's id.
func (v variant) name() string {
	var parts []string
	if v.Platform != "" {
		parts = append(parts, strings.Replace(v.Platform, "/", "-", 1))
	}
	if v.NoCgo {
		parts = append(parts, "nocgo")
	}
	if len(v.Tags) > 0 {
		parts = append(parts, strings.Join(v.Tags, "+"))
	}
	return cmp.Or(strings.Join(parts, "-"), "untagged")
}

// env returns the variables that make the go command choose the variant's platform.
func (v variant) env() []string {
	if system, architecture, other := strings.Cut(v.Platform, "/"); other {
		return []string{"GOOS=" + system, "GOARCH=" + architecture, "CGO_ENABLED=0"}
	}
	if v.NoCgo {
		return []string{"CGO_ENABLED=0"}
	}
	return nil
}

// header is the part of a file that decides whether it is built.
type header struct {
	name string
	text []byte
	// tags are those that its constraints mention.
	tags []string
	// pkg is the name of its package without "_test", or "" for a file that is not in Go.
	pkg      string
	importsC bool
}

func readHeader(name, text string) header {
	h := header{name: name, text: []byte(text)}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if expression, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			// Eval asks about every tag, whatever the answers are.
			expression.Eval(func(tag string) bool {
				h.tags = append(h.tags, tag)
				return false
			})
		}
	}
	h.tags = lists.SortedSet(h.tags)
	if path.Ext(name) != ".go" {
		return h
	}
	// The parser returns what it could read of a broken file.
	file, _ := parser.ParseFile(token.NewFileSet(), "", h.text, parser.ImportsOnly)
	h.pkg = strings.TrimSuffix(file.Name.Name, "_test")
	for _, spec := range file.Imports {
		h.importsC = h.importsC || spec.Path.Value == `"C"`
	}
	return h
}

// isListOfTools reports whether a file only imports programs, so that go.mod keeps their versions.
func (h header) isListOfTools() bool {
	return slices.Contains(h.tags, "tools") && len(parse(h.text).declarations()) == 0
}

// builds reports whether the go command takes the file in, by its name and its constraints.
func (v variant) builds(h header) bool {
	context := build.Context{
		GOOS: runtime.GOOS, GOARCH: runtime.GOARCH, Compiler: "gc", CgoEnabled: !v.NoCgo && v.Platform == "",
		BuildTags: v.Tags, ReleaseTags: build.Default.ReleaseTags,
		OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(h.text)), nil },
	}
	if v.Platform != "" {
		context.GOOS, context.GOARCH, _ = strings.Cut(v.Platform, "/")
	}
	matches, err := context.MatchFile(".", path.Base(h.name))
	// The go command takes a file in if it cannot read its header, and reports that.
	return err != nil || (matches && (context.CgoEnabled || !h.importsC))
}

// platforms lists the ports of Go. Those most like Linux come first, so that a file for
// any system but Linux is checked where the rest of its package is most likely to build.
var platforms = strings.Fields(`darwin/arm64 windows/amd64 freebsd/amd64 linux/arm64 linux/amd64 linux/386 linux/arm
	netbsd/amd64 openbsd/amd64 dragonfly/amd64 solaris/amd64 illumos/amd64 aix/ppc64 js/wasm wasip1/wasm plan9/amd64 android/arm64 ios/arm64
	linux/loong64 linux/mips linux/mips64 linux/mips64le linux/mipsle linux/ppc64 linux/ppc64le linux/riscv64 linux/s390x
	darwin/amd64 windows/386 windows/arm64 freebsd/386 freebsd/arm freebsd/arm64 netbsd/386 netbsd/arm netbsd/arm64
	openbsd/386 openbsd/arm openbsd/arm64 openbsd/ppc64 openbsd/riscv64 plan9/386 plan9/arm android/386 android/amd64 android/arm ios/amd64`)

// reservedTags belong to the toolchain, to other compilers or to ports that this one lacks. By custom, nothing is built with "ignore".
var reservedTags = strings.Fields(`ignore cgo unix gc gccgo tinygo race msan asan boringcrypto
	hurd nacl zos amd64p32 armbe arm64be mips64p32 mips64p32le ppc riscv s390 sparc sparc64`)

// canBeSet reports whether a tag is one that -tags is meant for. Those of releases, experiments and processors have a dot.
func canBeSet(tag string) bool {
	isPort := slices.ContainsFunc(platforms, func(platform string) bool { return slices.Contains(strings.Split(platform, "/"), tag) })
	return !isPort && !slices.Contains(reservedTags, tag) && !strings.Contains(tag, ".")
}

// Every choice among a file's tags is tried, so their number is bounded.
const maxTagsTried = 6

// nearestBuilding returns the variant that builds a file and differs least from v. One that can run here is preferred.
func (v variant) nearestBuilding(h header) (variant, bool) {
	hosts := []variant{{}, {NoCgo: true}}
	for _, platform := range platforms {
		if platform != runtime.GOOS+"/"+runtime.GOARCH {
			hosts = append(hosts, variant{Platform: platform})
		}
	}
	choices := tagChoices(v.Tags, h.tags)
	for _, tried := range hosts {
		for _, tags := range choices {
			tried.Tags = tags
			if tried.builds(h) {
				return tried, true
			}
		}
	}
	return variant{}, false
}

// tagChoices returns the sets that come of turning some of a file's tags on or off, with the fewest changes first.
func tagChoices(current, mentioned []string) (choices [][]string) {
	var free []string
	for _, tag := range mentioned {
		if canBeSet(tag) && len(free) < maxTagsTried {
			free = append(free, tag)
		}
	}
	masks := make([]uint, 1<<len(free))
	for i := range masks {
		masks[i] = uint(i)
	}
	slices.SortStableFunc(masks, func(a, b uint) int { return bits.OnesCount(a) - bits.OnesCount(b) })
	for _, mask := range masks {
		var tags []string
		for _, tag := range lists.SortedSet(current, free) {
			i := slices.Index(free, tag)
			turned := i >= 0 && mask&(1<<i) != 0
			if slices.Contains(current, tag) != turned {
				tags = append(tags, tag)
			}
		}
		choices = append(choices, tags)
	}
	return choices
}
