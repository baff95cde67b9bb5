package research

import (
	"hash/fnv"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Escapes match first, so that \% starts no comment and \{ opens no group.
var inert = regexp.MustCompile(`(?s)\\[\\%{}]|%[^\n]*|\\verb\*?(?:\|[^|\n]*\||\+[^+\n]*\+|![^!\n]*!|"[^"\n]*"|/[^/\n]*/)|\\url\{[^}\n]*\}|\\iffalse\b.*?\\(?:else|fi)\b|` +
	`\\begin\{(?:[vV]erbatim\*?|lstlisting|minted|comment)\}.*?\\end\{(?:[vV]erbatim\*?|lstlisting|minted|comment)\}`)

// live returns a file without what TeX does not read as markup. Its lines keep their numbers.
func live(text string) string {
	text = inert.ReplaceAllStringFunc(text, func(match string) string { return " " + strings.Repeat("\n", strings.Count(match, "\n")) })
	text, _, _ = strings.Cut(text, `\end{document}`)
	text, _, _ = strings.Cut(text, "\n"+`\endinput`)
	return text
}

// use is a key where the text has it.
type use struct {
	key, path string
	line      int
	// place is the letters on either side. What \nocite names is not shown.
	place string
	shown bool
}

// source is what a document's text says, read without TeX. It places TeX's
// warnings, and stands in for them when TeX stops before it has given them all.
type source struct {
	files []string
	// uses and defined are keyed by the class of a key that does not resolve.
	uses    map[string][]use
	defined map[string]map[string]bool
	entries []contracts.Mark
	letters int
	// open is the first brace that nothing closes.
	open use
}

var (
	command = regexp.MustCompile(`\\([A-Za-z]+)\*?\s*(?:\[[^\]]*\]\s*){0,2}\{([^{}]*)\}`)
	cites   = regexp.MustCompile(`^(?:[Cc]ite(?:[tp]|al[tp]|author|year|yearpar|num|title)?|(?:[Pp]aren|[Tt]ext|[Aa]uto|[Ff]oot|no|short|new|full|online)cite)$`)
	refers  = regexp.MustCompile(`^(?:|eq|page|auto|name|[cCvV]|[cC]page|sub)ref$`)
	plain   = regexp.MustCompile(`^[^#\\*]+$`)
)

// scan reads a document and the files that it loads.
func scan(read func(string) string, main string, loaded []string) source {
	s := source{uses: map[string][]use{}, defined: map[string]map[string]bool{missingCitation: {}, brokenReference: {}}}
	for queue := append([]string{main}, loaded...); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if slices.Contains(s.files, name) {
			continue
		}
		text := read(name)
		if text == "" {
			continue
		}
		s.files = append(s.files, name)
		if strings.EqualFold(path.Ext(name), ".bib") {
			s.scanBibliography(name, text)
			continue
		}
		for _, file := range s.scanText(name, live(text)) {
			queue = append(queue, path.Join(path.Dir(main), file))
		}
	}
	return s
}

// scanText returns the names of the files that the text may load.
func (s *source) scanText(name, text string) (loads []string) {
	line := 1
	counted := 0
	s.letters += len(letters(text))
	for _, at := range command.FindAllStringSubmatchIndex(text, -1) {
		line = line + strings.Count(text[counted:at[0]], "\n")
		counted = at[0]
		word := text[at[2]:at[3]]
		for key := range strings.SplitSeq(text[at[4]:at[5]], ",") {
			key = strings.TrimSpace(key)
			switch {
			case !plain.MatchString(key):
			case cites.MatchString(word):
				s.uses[missingCitation] = append(s.uses[missingCitation], use{key, name, line, place(text, at), word != "nocite"})
			case refers.MatchString(word):
				s.uses[brokenReference] = append(s.uses[brokenReference], use{key, name, line, place(text, at), true})
			case word == "label":
				s.defined[brokenReference][key] = true
			case word == "bibitem":
				body, _, _ := strings.Cut(text[at[1]:], `\bibitem`)
				body, _, _ = strings.Cut(body, `\end{thebibliography}`)
				s.enter(key, name, body)
			case slices.Contains([]string{"input", "include", "subfile", "bibliography", "addbibresource"}, word):
				loads = append(loads, key, key+".tex", key+".bib")
			}
		}
	}
	if line := unclosed(text); line > 0 && s.open.line == 0 {
		s.open = use{path: name, line: line}
	}
	return loads
}

func letters(text string) []rune {
	return slices.DeleteFunc([]rune(text), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

// place leaves other keys out, since the same change may mend them too.
func place(text string, at []int) string {
	const near, far = 8, 400
	prose := func(text string) []rune {
		return letters(command.ReplaceAllStringFunc(text, func(match string) string {
			if word := command.FindStringSubmatch(match)[1]; cites.MatchString(word) || refers.MatchString(word) || word == "label" {
				return ""
			}
			return match
		}))
	}
	before := prose(text[max(at[0]-far, 0):at[0]])
	after := prose(text[at[1]:min(at[1]+far, len(text))])
	return string(before[max(len(before)-near, 0):]) + " " + string(after[:min(near, len(after))])
}

// unclosed returns the line of the last brace that is left open, or 0.
func unclosed(text string) int {
	line := 1
	open := []int{0}
	for _, c := range text {
		switch {
		case c == '\n':
			line++
		case c == '{':
			open = append(open, line)
		case c == '}' && len(open) > 1:
			open = open[:len(open)-1]
		}
	}
	return open[len(open)-1]
}

var bibEntry = regexp.MustCompile(`@\s*[A-Za-z]+\s*[{(]\s*([^,\s{}()=]+)\s*[,\n]`)

func (s *source) scanBibliography(name, text string) {
	found := bibEntry.FindAllStringSubmatchIndex(text, -1)
	for i, at := range found {
		end := len(text)
		if i+1 < len(found) {
			end = found[i+1][0]
		}
		s.enter(text[at[2]:at[3]], name, text[at[1]:end])
	}
}

// enter knows an entry by its letters and digits, so that mending its punctuation does not make it another.
func (s *source) enter(key, file, body string) {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(string(letters(body)))) // it never fails
	s.defined[missingCitation][key] = true
	s.entries = append(s.entries, contracts.Mark{Kind: markEntry, Name: key, Value: strconv.FormatUint(sum.Sum64(), 36), Path: file})
}

// first returns where a key is first used.
func (s source) first(class, key string) use {
	for _, u := range s.uses[class] {
		if u.key == key {
			return u
		}
	}
	return use{key: key}
}
