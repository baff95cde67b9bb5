package research

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// badKey is a key that does not resolve, or a label that is defined twice.
type badKey struct {
	class, name  string
	definedTwice bool
}

func (k badKey) message() string {
	switch {
	case k.class == missingCitation:
		return "the citation " + k.name + " has no entry in the bibliography"
	case k.definedTwice:
		return "the label " + k.name + " is defined more than once"
	default:
		return "the reference " + k.name + " has no label"
	}
}

// texLog is what one pass of TeX reported.
type texLog struct {
	// dir is the folder that TeX ran in.
	dir     string
	errors  []contracts.Diagnostic
	badKeys []badKey
	// fatal says that TeX stopped before it had made a PDF.
	fatal bool
	// notInstalled names a package, class or font that TeX could not find.
	notInstalled string
	// contextLines counts down the lines that may still quote the text of the last error.
	contextLines int
}

// maxContextLines is how far below an error TeX may quote its text.
const maxContextLines = 20

var (
	texError = regexp.MustCompile(`^(?:([^:\s][^:]*\.\w+):(\d+):|!) +(.+)$`)
	texFatal = regexp.MustCompile(`Emergency stop|Fatal error occurred|^No pages of output|That makes 100 errors`)
	texLacks = regexp.MustCompile("File `([^']+\\.(?:sty|cls))' not found|=(\\S+)(?: at \\S+)? not loadable: Metric")
	texKey   = regexp.MustCompile("Warning: (Citation|Reference|Hyper reference|Label) [`']([^']+)' " +
		"(?:on page \\S+ )?(?:undefined|multiply defined)")
	texGroup   = regexp.MustCompile(`^\(\\end occurred (?:inside a group|when)`)
	texContext = regexp.MustCompile(`^l\.\d+ (.*)`)
	lineNumber = regexp.MustCompile(` on (?:input )?line \d+`)
)

// take reads the log's next line.
func (l *texLog) take(line string) {
	l.contextLines--
	if len(l.errors)+len(l.badKeys) > sense.MaxDiagnostics {
		return
	}
	fault := texError.FindStringSubmatch(line)
	quote := texContext.FindStringSubmatch(line)
	warning := texKey.FindStringSubmatch(line)
	switch {
	case texFatal.MatchString(line):
		l.fatal = true
	case fault != nil:
		l.addError(fault[1], number(fault[2]), fault[3])
	case texGroup.MatchString(line):
		l.addError("", 0, "the document ends inside a group or a condition that was never closed")
	case quote != nil && l.contextLines > 0:
		l.errors[len(l.errors)-1].Detail = "at: " + quote[1]
		l.contextLines = 0
	case warning != nil:
		l.addBadKey(warning[1], warning[2])
	}
}

// addBadKey notes a warning about a key. The noun is the one that TeX starts the warning with.
func (l *texLog) addBadKey(noun, name string) {
	k := badKey{class: brokenReference, name: name, definedTwice: noun == "Label"}
	if noun == "Citation" {
		k.class = missingCitation
	}
	if !slices.Contains(l.badKeys, k) {
		l.badKeys = append(l.badKeys, k)
	}
}

// addError notes an error. Of several on one line it keeps the first, since the others follow from that.
func (l *texLog) addError(file string, line int, message string) {
	if lacks := texLacks.FindStringSubmatch(message); lacks != nil {
		l.notInstalled = lacks[1] + lacks[2]
	}
	d := contracts.Diagnostic{Class: syntax, Message: lineNumber.ReplaceAllString(message, "")}
	if file != "" && !path.IsAbs(file) {
		d.Path = path.Join(l.dir, file)
		d.Line = line
	}
	if strings.Contains(message, "not found") || strings.Contains(message, "can't find file") {
		d.Class = build
	}
	if l.isOnLineOfLastError(d) {
		return
	}
	l.errors = append(l.errors, d)
	l.contextLines = maxContextLines
}

func (l *texLog) isOnLineOfLastError(d contracts.Diagnostic) bool {
	if len(l.errors) == 0 || d.Line == 0 {
		return false
	}
	last := l.errors[len(l.errors)-1]
	return last.Path == d.Path && last.Line == d.Line
}

// number returns the value of some digits, or 0 if there are none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
