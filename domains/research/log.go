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

// key is a citation's or a label's that does not resolve.
type key struct {
	class, name string
	twice       bool
}

func (k key) format() string {
	switch {
	case k.class == missingCitation:
		return "the citation %s has no entry in the bibliography"
	case k.twice:
		return "the label %s is defined more than once"
	default:
		return "the reference %s has no label"
	}
}

// texLog is what one pass of TeX reported.
type texLog struct {
	dir       string
	errors    []contracts.Diagnostic
	undefined []key
	fatal     bool
	// lacks names a package, class or font that is not installed.
	lacks string
	// context counts the lines that may still show where the last error is.
	context int
}

var (
	texError   = regexp.MustCompile(`^(?:([^:\s][^:]*\.\w+):(\d+):|!) +(.+)$`)
	texFatal   = regexp.MustCompile(`Emergency stop|Fatal error occurred|^No pages of output|That makes 100 errors`)
	texLacks   = regexp.MustCompile("File `([^']+\\.(?:sty|cls))' not found|=(\\S+)(?: at \\S+)? not loadable: Metric")
	texKey     = regexp.MustCompile("Warning: (Citation|Reference|Hyper reference|Label) [`']([^']+)' (?:on page \\S+ )?(?:undefined|multiply defined)")
	texGroup   = regexp.MustCompile(`^\(\\end occurred (?:inside a group|when)`)
	texContext = regexp.MustCompile(`^l\.\d+ (.*)`)
	lineNumber = regexp.MustCompile(` on (?:input )?line \d+`)
)

func (l *texLog) take(line string) {
	l.context--
	fault := texError.FindStringSubmatch(line)
	switch found, context := texKey.FindStringSubmatch(line), texContext.FindStringSubmatch(line); {
	case len(l.errors)+len(l.undefined) > sense.MaxDiagnostics:
	case texFatal.MatchString(line):
		l.fatal = true
	case fault != nil:
		l.fault(fault[1], number(fault[2]), fault[3])
	case texGroup.MatchString(line):
		l.fault("", 0, "the document ends inside a group or a condition that was never closed")
	case context != nil && l.context > 0:
		l.errors[len(l.errors)-1].Detail = "at: " + context[1]
		l.context = 0
	case found != nil:
		k := key{class: brokenReference, name: found[2], twice: found[1] == "Label"}
		if found[1] == "Citation" {
			k.class = missingCitation
		}
		if !slices.Contains(l.undefined, k) {
			l.undefined = append(l.undefined, k)
		}
	}
}

// fault counts the errors on one line as one, since the later follow from the first.
func (l *texLog) fault(file string, line int, message string) {
	if lacks := texLacks.FindStringSubmatch(message); lacks != nil {
		l.lacks = lacks[1] + lacks[2]
	}
	d := contracts.Diagnostic{Class: syntax, Message: lineNumber.ReplaceAllString(message, "")}
	if file != "" && !path.IsAbs(file) {
		d.Path = path.Join(l.dir, file)
		d.Line = line
	}
	if strings.Contains(message, "not found") || strings.Contains(message, "can't find file") {
		d.Class = build
	}
	if last := len(l.errors) - 1; last < 0 || d.Line == 0 || l.errors[last].Path != d.Path || l.errors[last].Line != d.Line {
		l.errors = append(l.errors, d)
		l.context = 20
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // none is 0
	return n
}
