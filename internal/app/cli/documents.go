package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// document is one value of a file, and the line that it starts on.
type document struct {
	value contracts.JSON
	line  int
}

// readDocument returns the one object in a JSON or YAML file, or nothing if no file is named.
func readDocument(what, name string) (contracts.JSON, error) {
	if name == "" {
		return "", nil
	}
	documents, err := readDocuments(name)
	if err == nil && (len(documents) != 1 || !strings.HasPrefix(string(documents[0].value), "{")) {
		err = fmt.Errorf("%s must hold one object, in JSON or YAML", name)
	}
	if err != nil {
		return "", goals.Mistaken(fmt.Errorf("%s: %w", what, err))
	}
	return documents[0].value, nil
}

// readDocuments returns the values in a file of JSON, JSON Lines or YAML.
func readDocuments(name string) ([]document, error) {
	text, err := readText(name)
	if err != nil {
		return nil, err
	}
	extension := strings.ToLower(filepath.Ext(name))
	looksLikeJSON := bytes.IndexAny(bytes.TrimSpace(text), "{[") == 0
	parse := parseYAML
	if looksLikeJSON && extension != ".yaml" && extension != ".yml" {
		parse = parseJSON
	}
	documents, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return documents, nil
}

func parseJSON(text []byte) (documents []document, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	line := 1
	for counted := 0; ; {
		rest := bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n")
		if len(rest) == 0 {
			return documents, nil
		}
		start := len(text) - len(rest)
		line += bytes.Count(text[counted:start], []byte("\n"))
		counted = start

		var value any
		if decoder.Decode(&value) != nil {
			return nil, syntaxFault(rest, line)
		}
		documents, err = appendDocument(documents, value, line)
		if err != nil {
			return nil, err
		}
	}
}

// syntaxFault says what is wrong with the value at the start of some text. One that is cut short shows only on a later line.
func syntaxFault(text []byte, line int) error {
	text = bytes.TrimSpace(text)
	fault, isSyntax := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(any)))
	if !isSyntax {
		return fmt.Errorf("line %d: it is not valid JSON", line)
	}
	later := bytes.Count(text[:max(fault.Offset-1, 0)], []byte("\n"))
	if later == 0 {
		return fmt.Errorf("line %d: %w", line, fault)
	}
	return fmt.Errorf("line %d: the value that starts there breaks off on line %d: %w", line, line+later, fault)
}

func parseYAML(text []byte) (documents []document, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		var value any
		if err == nil {
			keepDatesAsText(&node)
			err = node.Decode(&value)
		}
		if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		documents, err = appendDocument(documents, value, node.Content[0].Line)
		if err != nil {
			return nil, err
		}
	}
}

// keepDatesAsText keeps a branch named 2026-12-31 from becoming midnight of that day. JSON has no dates, so they end as text in any case.
func keepDatesAsText(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepDatesAsText(child)
	}
}

// appendDocument passes over a value that is empty.
func appendDocument(documents []document, value any, line int) ([]document, error) {
	if value == nil {
		return documents, nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("line %d: it holds what JSON cannot, such as a key that is not text", line)
	}
	d := document{line: line}
	err = d.value.UnmarshalJSON(data)
	return append(documents, d), err
}
