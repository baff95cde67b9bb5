package syntax

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token is a word, a constant or an operator. Comments and layout are not tokens.
type Token struct {
	Kind Kind
	Text string
	// Start and End are offsets in the file's Source, and Line counts from 1.
	Start, End, Line int
	// First says that no token is before this one on its line.
	First bool
}

// Kind is a kind of token.
type Kind int

// The kinds. Brackets and separators are operators too.
const (
	Operator Kind = iota
	Word
	Number
	String
	// Directive is a comment that the toolchain acts on.
	Directive
)

// IsConstant reports whether a token is a number or a string.
func (t Token) IsConstant() bool { return t.Kind == Number || t.Kind == String }

// Opens reports whether a token is an opening bracket.
func (t Token) Opens() bool { return t.Text == "(" || t.Text == "[" || t.Text == "{" }

// Closes reports whether a token is a closing bracket.
func (t Token) Closes() bool { return t.Text == ")" || t.Text == "]" || t.Text == "}" }

// LastLine returns the line on which a token ends.
func (t Token) LastLine() int { return t.Line + strings.Count(t.Text, "\n") }

var quoted = regexp.MustCompile("(?s)^(?:[a-zA-Z]*#*(?:\"\"\"(.*)\"\"\"|'''(.*)'''|\"(.*)\"|'(.*)'|`(.*)`)#*|/(.*)/[a-z]*)$")

// Value returns a constant in a form that does not depend on how it was written: 1_000.0 is 1000, and a string has no quotes.
// For any other token it returns the text.
func (t Token) Value() string {
	if found := quoted.FindStringSubmatch(t.Text); t.Kind == String && found != nil {
		return strings.NewReplacer(`\"`, `"`, `\'`, `'`, "\r\n", "\n").Replace(strings.Join(found[1:], ""))
	}
	if t.Kind != Number {
		return t.Text
	}
	digits := strings.ReplaceAll(t.Text, "_", "")
	if whole, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return strconv.FormatInt(whole, 10)
	}
	if fraction, err := strconv.ParseFloat(digits, 64); err == nil && strings.ContainsAny(digits, ".eE") {
		return strconv.FormatFloat(fraction, 'f', -1, 64)
	}
	return digits
}

// Key returns a text that two tokens share only if they mean the same.
func (t Token) Key() string {
	if t.Kind == String {
		prefix := t.Text[:max(strings.IndexAny(t.Text, "\"'`/"), 0)]
		return prefix + `"` + t.Value() + `"`
	}
	return t.Text
}

// Joined returns the keys of some tokens, with a space between each two.
func Joined(tokens []Token) string {
	keys := make([]string, len(tokens))
	for i, t := range tokens {
		keys[i] = t.Key()
	}
	return strings.Join(keys, " ")
}

var (
	number = regexp.MustCompile(`\A(?:0[xX]\w+|\d[\d_]*(?:\.\d[\d_]*)?(?:[eE][-+]?\d+)?\w*)`)
	// pattern matches a regular expression between slashes.
	pattern = regexp.MustCompile(`\A/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+/[a-z]*`)
	// longOperators lists the longest first. It lacks >>, which may close two lists of types.
	longOperators = []string{
		"===", "!==", "...", "..=", "==", "!=", "<=", ">=", "&&", "||", "??", "?.", "=>", "->", "<-", "::", ":=",
		"+=", "-=", "*=", "/=", "|=", "&=", "++", "--", "**", "<<", "..",
	}
	stringPrefix = regexp.MustCompile(`^(?i:[rbfu]{1,2})$`)
)

// scan splits a text into tokens.
func (g *Grammar) scan(text string) (tokens []Token) {
	line := 1
	isFirst := true
	for at := 0; at < len(text); {
		rest := text[at:]
		r, size := utf8.DecodeRuneInString(rest)
		if unicode.IsSpace(r) || r == '\\' {
			if r == '\n' {
				line++
				// A backslash joins two lines.
				isFirst = isFirst || !strings.HasSuffix(strings.TrimSuffix(text[:at], "\r"), `\`)
			}
			at += size
			continue
		}
		kind, length, isComment := g.next(rest, tokens)
		if !isComment {
			token := Token{Kind: kind, Text: strings.TrimSuffix(rest[:length], "\r"), Start: at, Line: line, First: isFirst}
			token.End = at + len(token.Text)
			tokens = appendToken(tokens, token)
			isFirst = false
		}
		line += strings.Count(rest[:length], "\n")
		at += length
	}
	return tokens
}

// next reads the token or the comment that a text starts with.
func (g *Grammar) next(text string, before []Token) (kind Kind, length int, isComment bool) {
	r, size := utf8.DecodeRuneInString(text)
	if strings.ContainsRune("\"'`/#rR", r) {
		if at := g.compiled.literal.FindStringSubmatchIndex(text); at != nil && at[1] > 0 {
			if at[2] < 0 {
				return String, at[1], false
			}
			return Directive, at[1], !g.compiled.meaningful.MatchString(text[:at[1]])
		}
	}
	switch {
	case r == '/' && g.Patterns && expectsValue(before) && pattern.MatchString(text):
		return String, len(pattern.FindString(text)), false
	case '0' <= r && r <= '9':
		return Number, len(number.FindString(text)), false
	case isInWord(r):
		return Word, len(text) - len(strings.TrimLeftFunc(text, isInWord)), false
	}
	for _, operator := range longOperators {
		if strings.HasPrefix(text, operator) {
			return Operator, len(operator), false
		}
	}
	return Operator, size, false
}

func isInWord(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// expectsValue tells the slash that starts a pattern from one that divides.
func expectsValue(before []Token) bool {
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	return (last.Kind == Operator && !last.Closes() && last.Text != "<") || last.Text == "return"
}

// appendToken makes one token of a string and the letters that stand right before it, as in Python's f"{x}".
func appendToken(tokens []Token, t Token) []Token {
	if len(tokens) == 0 || t.Kind != String {
		return append(tokens, t)
	}
	last := &tokens[len(tokens)-1]
	if last.End != t.Start || !stringPrefix.MatchString(last.Text) {
		return append(tokens, t)
	}
	last.Kind = String
	last.Text += t.Text
	last.End = t.End
	return tokens
}

var openerOf = map[string]string{")": "(", "]": "[", "}": "{"}

// pairBrackets returns each token's partner. A bracket that nothing matches is its own.
func pairBrackets(tokens []Token) []int {
	partners := make([]int, len(tokens))
	var open []int
	for i, t := range tokens {
		partners[i] = i
		if t.Opens() {
			open = append(open, i)
		}
		if !t.Closes() {
			continue
		}
		for depth, opener := range slices.Backward(open) {
			if tokens[opener].Text == openerOf[t.Text] {
				partners[i] = opener
				partners[opener] = i
				open = open[:depth]
				break
			}
		}
	}
	return partners
}
