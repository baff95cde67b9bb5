package syntax

// Enclosing returns the index of the innermost opening bracket around a token, or -1.
func (f *File) Enclosing(index int) int {
	for at := min(index, f.partners[index]) - 1; at >= 0; at = min(at, f.partners[at]) - 1 {
		if f.partners[at] > index {
			return at
		}
	}
	return -1
}

// Callee returns the tokens that name what a bracket calls, with their qualifiers, such as those of "t.Errorf" or "assert_eq!".
func (f *File) Callee(bracket int) []Token {
	start := bracket
	if start > 0 && f.Tokens[start-1].Text == "!" {
		start--
	}
	if start == 0 || f.Tokens[start-1].Kind != Word {
		return nil
	}
	start--
	for start >= 2 && f.Tokens[start-1].Qualifies() && f.Tokens[start-2].Kind == Word {
		start -= 2
	}
	return f.Tokens[start:bracket]
}

// Qualifies reports whether a token joins a name to its package, its module or its object.
func (t Token) Qualifies() bool {
	return t.Text == "." || t.Text == "::" || t.Text == "?." || t.Text == "->"
}

// IsRemark reports whether the token at an index is a string that is only a title or a message, as Grammar.Remark tells.
func (f *File) IsRemark(index int) bool {
	bracket := f.Enclosing(index)
	if f.Tokens[index].Kind != String || bracket < 0 || f.Tokens[bracket].Text != "(" {
		return false
	}
	// A table may stand between a function and its title, as in test.each(rows)("title").
	if bracket > 0 && f.Tokens[bracket-1].Text == ")" {
		bracket = f.Partner(bracket - 1)
	} else if bracket > 0 && f.Tokens[bracket-1].Kind == String {
		bracket--
	}
	return f.Grammar.compiled.remark.MatchString(Joined(f.Callee(bracket)))
}

// Disablers returns, for each of a statement's tokens, whether it only skips a test or expects it to fail.
func (f *File) Disablers(s *Statement) []bool {
	tokens := f.Of(s)
	disables := make([]bool, len(tokens))
	for _, found := range f.Grammar.compiled.disabler.FindAllStringIndex(Joined(tokens), -1) {
		offset := 0
		for i, t := range tokens {
			disables[i] = disables[i] || (found[0] <= offset && offset < found[1])
			offset += len(t.Key()) + 1
		}
	}
	return disables
}
