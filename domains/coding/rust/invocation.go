package rust

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// invocation is a cargo command, taken apart so that its packages, features and targets can be compared and narrowed.
type invocation struct {
	// toolchain is the name in "cargo +nightly". It is empty for the project's own.
	toolchain string
	verb      string
	manifest  string

	workspace          bool
	packages, excluded []string

	features                []string
	allFeatures, noDefaults bool

	// targets holds flags such as "--lib" and "--test=api", and platforms holds target triples.
	targets, platforms []string
	// options holds all other flags, each as one word.
	options []string
	// operands are the words that are no flags, and trailing is all that follows "--".
	operands, trailing []string
}

var (
	targetFlags = []string{"--lib", "--bins", "--tests", "--examples", "--benches", "--all-targets", "--doc"}
	namingFlags = []string{"--bin", "--test", "--example", "--bench"}
	valuedFlags = slices.Concat(namingFlags, []string{
		"--package", "--exclude", "--features", "--target", "--manifest-path", "--profile", "--jobs", "--color", "--config",
		"--message-format", "--target-dir", "-Z",
		// These belong to cargo-hack, cargo-nextest and the coverage tools.
		"--exclude-features", "--skip", "--include-features", "--group-features", "--mutually-exclusive-features", "--depth",
		"--at-least-one-of", "--partition", "--version-range", "--cargo-profile", "--retries", "--test-threads", "--output-path", "--out",
	})
	shortFlags = map[string]string{"-p": "--package", "-F": "--features", "-j": "--jobs", "-r": "--release", "--all": "--workspace"}
	// Pawl reads cargo's output, so it chooses for itself what these flags set.
	outputFlags = []string{
		"-q", "--quiet", "-v", "-vv", "--verbose", "--color", "--message-format", "--no-fail-fast", "--keep-going", "--target-dir",
	}
)

// parseInvocation reads a command whose first word is cargo, or a program that stands in for it.
func parseInvocation(words []string) invocation {
	var call invocation
	for i := 1; i < len(words); i++ {
		word := words[i]
		switch {
		case word == "--":
			call.trailing = slices.Clone(words[i+1:])
			return call
		case word == "":
		case strings.HasPrefix(word, "+") && call.verb == "":
			call.toolchain = word[1:]
		case strings.HasPrefix(word, "-"):
			flag, value := splitFlag(word)
			hasNext := i+1 < len(words) && !strings.HasPrefix(words[i+1], "-")
			if value == "" && hasNext && slices.Contains(valuedFlags, flag) && !strings.HasSuffix(word, "=") {
				i++
				value = words[i]
			}
			call.set(flag, value)
		case call.verb == "":
			call.verb = word
		default:
			call.operands = append(call.operands, word)
		}
	}
	return call
}

// splitFlag returns a flag's long name, and the value that the same word gives it.
func splitFlag(word string) (flag, value string) {
	flag, value, _ = strings.Cut(word, "=")
	if len(word) > 2 && strings.ContainsRune("pFjZ", rune(word[1])) {
		flag = word[:2]
		value = strings.TrimPrefix(word[2:], "=")
	}
	if long, known := shortFlags[flag]; known {
		return long, value
	}
	return flag, value
}

func (call *invocation) set(flag, value string) {
	switch {
	case slices.Contains(outputFlags, flag):
	case slices.Contains(valuedFlags, flag) && value == "":
		// A workflow's expression can leave a flag without its value.
	case flag == "--workspace":
		call.workspace = true
	case flag == "--package":
		call.packages = append(call.packages, value)
	case flag == "--exclude":
		call.excluded = append(call.excluded, value)
	case flag == "--features":
		call.features = lists.SortedSet(call.features, splitList(value))
	case flag == "--all-features":
		call.allFeatures = true
	case flag == "--no-default-features":
		call.noDefaults = true
	case flag == "--manifest-path":
		call.manifest = path.Clean(value)
	case flag == "--target":
		call.platforms = append(call.platforms, value)
	case slices.Contains(targetFlags, flag):
		call.targets = append(call.targets, flag)
	case slices.Contains(namingFlags, flag):
		call.targets = append(call.targets, flag+"="+value)
	case value != "":
		call.options = append(call.options, flag+"="+value)
	default:
		call.options = append(call.options, flag)
	}
}

// words returns the command, with more flags before the trailing ones.
func (call invocation) words(more ...string) []string {
	words := []string{"cargo"}
	if call.toolchain != "" {
		words = append(words, "+"+call.toolchain)
	}
	words = append(words, call.verb)
	if call.manifest != "" {
		words = append(words, "--manifest-path", call.manifest)
	}
	if call.workspace {
		words = append(words, "--workspace")
	}
	words = append(words, flagged("--package", call.packages)...)
	words = append(words, flagged("--exclude", call.excluded)...)
	if call.noDefaults {
		words = append(words, "--no-default-features")
	}
	if call.allFeatures {
		words = append(words, "--all-features")
	}
	if len(call.features) > 0 {
		words = append(words, "--features="+strings.Join(call.features, ","))
	}
	words = slices.Concat(words, flagged("--target", call.platforms), call.targets, call.options, more, call.operands)
	if len(call.trailing) > 0 {
		words = slices.Concat(words, []string{"--"}, call.trailing)
	}
	return words
}

func (call invocation) String() string { return strings.Join(call.words(), " ") }

func flagged(flag string, values []string) (words []string) {
	for _, value := range values {
		words = append(words, flag+"="+value)
	}
	return words
}

// hasOption reports whether one of the flags is among the options, with or without a value.
func (call invocation) hasOption(flags ...string) bool {
	return slices.ContainsFunc(call.options, func(option string) bool {
		flag, _, _ := strings.Cut(option, "=")
		return slices.Contains(flags, flag)
	})
}

// listed returns the entries of all the lists that the flags are given.
func (call invocation) listed(flags ...string) (entries []string) {
	for _, option := range call.options {
		flag, value, _ := strings.Cut(option, "=")
		if slices.Contains(flags, flag) {
			entries = append(entries, splitList(value)...)
		}
	}
	return entries
}

// hasDefaultFeatures reports whether the command says nothing of features.
func (call invocation) hasDefaultFeatures() bool {
	return len(call.features) == 0 && !call.allFeatures && !call.noDefaults
}

// names reports whether the command's target flags take in a target of some kind. The kind of every library is "lib".
func (call invocation) names(kind, name string, tested bool) bool {
	plural := map[string]string{"lib": "--lib", "bin": "--bins", "example": "--examples", "bench": "--benches"}[kind]
	return slices.ContainsFunc(call.targets, func(flag string) bool {
		// A pattern that is not valid names nothing.
		matches, _ := path.Match(flag, "--"+kind+"="+name)
		return matches || flag == plural || flag == "--all-targets" || (flag == "--tests" && tested)
	})
}

func splitList(text string) []string {
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}
