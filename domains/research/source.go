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
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Escapes match first, so that \% starts no comment and \{ opens no group.
const verbatimNames = `\{(?:[vV]erbatim\*?|lstlisting|minted|comment)\}`

// inert matches what TeX does not read as markup. Escapes match first, so that \% starts no comment and \{ opens no group.
var inert = regexp.MustCompile(`(?s)\\[\\%{}]` +
	`|%[^\n]*` +
	`|\\verb\*?(?:\|[^|\n]*\||\+[^+\n]*\+|![^!\n]*!|"[^"\n]*"|/[^/\n]*/)` +
	`|\\url\{[^}\n]*\}` +
	`|\\iffalse\b.*?\\(?:else|fi)\b` +
	`|\\begin` + verbatimNames + `.*?\\end` + verbatimNames)

// markup returns a file without its comments, its verbatim text and all that follows its end. Its lines keep their numbers.
func markup(text string) string {
	text = inert.ReplaceAllStringFunc(text, func(match string) string { return " " + strings.Repeat("\n", strings.Count(match, "\n")) })
	text, _, _ = strings.Cut(text, `\end{document}`)
	text, _, _ = strings.Cut(text, "\n"+`\endinput`)
	return text
}

// use is one place at which the text cites or refers to a key.
type use struct {
	key, path string
	line      int
	// place is the letters on either side, by which the same spot is known in another tree.
	place string
	// shown says that a reader sees the use. That is false for \nocite.
	shown bool
}

// source is what a document's text says, read without TeX. It places TeX's
// warnings, and stands in for them when TeX stops before it has given them all.
type source struct {
	files []string
	// uses is keyed by the class of the key.
	uses    map[string][]use
	defined keySet
	// entries has a mark for each entry of the bibliography.
	entries []contracts.Mark
	letters int
	// openBrace is a brace that nothing closes, in the first file that has one.
	openBrace struct {
		path string
		line int
	}
}

var (
	command = regexp.MustCompile(`\\([A-Za-z]+)\*?\s*(?:\[[^\]]*\]\s*){0,2}\{([^{}]*)\}`)
	cites   = regexp.MustCompile(`^(?:[Cc]ite(?:[tp]|al[tp]|author|year|yearpar|num|title)?` +
		`|(?:[Pp]aren|[Tt]ext|[Aa]uto|[Ff]oot|no|short|new|full|online)cite)$`)
	refers = regexp.MustCompile(`^(?:|eq|page|auto|name|[cCvV]|[cC]page|sub)ref$`)
	// plainKey does not match a macro or a macro's parameter, whose value only TeX knows.
	plainKey = regexp.MustCompile(`^[^#\\*]+$`)

	loadingCommands = []string{"input", "include", "subfile", "bibliography", "addbibresource"}
)

// scan reads a document and the files that it loads.
func scan(read func(string) string, main string, loaded []string) source {
	s := source{uses: map[string][]use{}, defined: newKeySet()}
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
		for _, file := range s.scanText(name, markup(text)) {
			queue = append(queue, path.Join(path.Dir(main), file))
		}
	}
	return s
}

// scanText notes the keys that one file uses and defines, and returns the names of the files that it may load.
func (s *source) scanText(name, text string) (loads []string) {
	s.letters += len(letters(text))
	line := 1
	countedUpTo := 0
	for _, at := range command.FindAllStringSubmatchIndex(text, -1) {
		start := at[0]
		end := at[1]
		line += strings.Count(text[countedUpTo:start], "\n")
		countedUpTo = start

		word := text[at[2]:at[3]]
		addUse := func(class, key string) {
			u := use{key: key, path: name, line: line, place: place(text, start, end), shown: word != "nocite"}
			s.uses[class] = append(s.uses[class], u)
		}
		for key := range strings.SplitSeq(text[at[4]:at[5]], ",") {
			key = strings.TrimSpace(key)
			if !plainKey.MatchString(key) {
				continue
			}
			switch {
			case cites.MatchString(word):
				addUse(missingCitation, key)
			case refers.MatchString(word):
				addUse(brokenReference, key)
			case word == "label":
				s.defined[brokenReference][key] = true
			case word == "bibitem":
				body, _, _ := strings.Cut(text[end:], `\bibitem`)
				body, _, _ = strings.Cut(body, `\end{thebibliography}`)
				s.addEntry(key, name, body)
			case slices.Contains(loadingCommands, word):
				loads = append(loads, key, key+".tex", key+".bib")
			}
		}
	}
	if line := unclosed(text); line > 0 && s.openBrace.line == 0 {
		s.openBrace.path = name
		s.openBrace.line = line
	}
	return loads
}

// letters returns the letters and digits of some text.
func letters(text string) []rune {
	return slices.DeleteFunc([]rune(text), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

// place returns the few letters of prose before and after the command between two offsets.
func place(text string, start, end int) string {
	const lettersKept, bytesSearched = 8, 400
	before := prose(text[max(start-bytesSearched, 0):start])
	after := prose(text[end:min(end+bytesSearched, len(text))])
	return string(lists.Last(before, lettersKept)) + " " + string(lists.First(after, lettersKept))
}

// prose returns the letters of some text without the commands that hold keys, since one change may mend several of those.
func prose(text string) []rune {
	return letters(command.ReplaceAllStringFunc(text, func(match string) string {
		word := command.FindStringSubmatch(match)[1]
		if cites.MatchString(word) || refers.MatchString(word) || word == "label" {
			return ""
		}
		return match
	}))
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
		s.addEntry(text[at[2]:at[3]], name, text[at[1]:end])
	}
}

// addEntry notes an entry of the bibliography. Its digest is of letters and digits only, so that to mend its punctuation changes nothing.
func (s *source) addEntry(key, file, body string) {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(string(letters(body)))) // A hash never fails.
	s.defined[missingCitation][key] = true
	s.entries = append(s.entries, contracts.Mark{Kind: markEntry, Name: key, Value: strconv.FormatUint(sum.Sum64(), 36), Path: file})
}

// firstUse returns where a key is first used, or the zero value if the text does not show that.
func (s source) firstUse(class, key string) use {
	first, _ := lists.Find(s.uses[class], func(u use) bool { return u.key == key })
	return first
}

// undefined returns the keys that the text uses and does not define.
func (s source) undefined() (keys []badKey) {
	for _, class := range keyClasses {
		for _, u := range s.uses[class] {
			k := badKey{class: class, name: u.key}
			if !s.defined[class][u.key] && !slices.Contains(keys, k) {
				keys = append(keys, k)
			}
		}
	}
	return keys
}
