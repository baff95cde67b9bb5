package view

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Argument is one argument of a tool's call, as a person would read it.
type Argument struct {
	Name, Text string
}

// Arguments returns those of a call, in the order in which they were written and with no JSON escapes.
// Anything but a JSON object comes back as it is, in one argument with no name.
func Arguments(text string) (arguments []Argument) {
	decoder := json.NewDecoder(strings.NewReader(text))
	// Text that is not JSON has no first token, or fails the test beside it.
	first, _ := decoder.Token()
	if first != json.Delim('{') || !json.Valid([]byte(text)) {
		return []Argument{{Text: text}}
	}
	for decoder.More() {
		// The text is a valid object, so neither of these can fail.
		key, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		name, _ := key.(string)
		arguments = append(arguments, Argument{Name: name, Text: legible(value)})
	}
	return arguments
}

func legible(value json.RawMessage) string {
	var text string
	if value[0] != '"' || json.Unmarshal(value, &text) != nil {
		text = strings.TrimSuffix(YAML(value), "\n")
	}
	// Inert would drop a carriage return, and whoever approves a command must see all of it.
	return strings.ReplaceAll(text, "\r", "␍")
}

// HeldCall is a call that waits for a person's approval.
type HeldCall struct {
	// Why is the reason that it is held back.
	Why       string
	Tool      string
	Arguments []Argument
}

// callInQuestion matches the start of the call in a question such as `It deletes. Allow run {"command":"rm x"}?`.
var callInQuestion = regexp.MustCompile(`\. (?:Allow|Run) (\S+) \{`)

// HeldCallOf reads the call out of the text of a question that asks to approve one. It returns nil if it cannot.
func HeldCallOf(question string) *HeldCall {
	text := strings.TrimSuffix(strings.TrimSuffix(question, "?"), " again")
	// The reason and the arguments may both hold such words. The real call is the first whose arguments reach to the end.
	for _, match := range callInQuestion.FindAllStringSubmatchIndex(text, -1) {
		arguments := text[match[1]-1:]
		if json.Valid([]byte(arguments)) {
			return &HeldCall{Why: text[:match[0]+1], Tool: text[match[2]:match[3]], Arguments: Arguments(arguments)}
		}
	}
	return nil
}
