package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const maxText = 4 << 20

// readText reads a file, or standard input for "-".
func readText(name string) ([]byte, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	switch text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxText+1)); {
	case err != nil:
		return nil, err
	case len(text) > maxText:
		return nil, fmt.Errorf("%s is over the limit of %d MiB", name, maxText>>20)
	case !utf8.Valid(text):
		return nil, fmt.Errorf("%s is not text in UTF-8: save it as that", name)
	default:
		return text, nil
	}
}

// readDocument returns the one object in a JSON or YAML file, or nothing if no file is named.
func readDocument(what, name string) (document contracts.JSON, err error) {
	if name == "" {
		return "", nil
	}
	documents, err := readDocuments(name)
	if err == nil && (len(documents) != 1 || !strings.HasPrefix(string(documents[0]), "{")) {
		err = fmt.Errorf("%s must hold one object, in JSON or YAML", name)
	}
	if err != nil {
		return "", usage(fmt.Errorf("%s: %w", what, err))
	}
	return documents[0], nil
}

// readDocuments returns the values in a file of JSON, JSON Lines or YAML.
func readDocuments(name string) (documents []contracts.JSON, err error) {
	text, err := readText(name)
	if err != nil {
		return nil, err
	}
	next := yaml.NewDecoder(strings.NewReader(string(text))).Decode
	if extension := strings.ToLower(filepath.Ext(name)); extension != ".yaml" && extension != ".yml" && strings.IndexAny(strings.TrimSpace(string(text)), "{[") == 0 {
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		decoder.UseNumber()
		next = decoder.Decode
	}
	for {
		var value any
		var document contracts.JSON
		if err := next(&value); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		data, err := json.Marshal(value)
		if err != nil {
			return nil, fmt.Errorf("%s holds what JSON cannot, such as a key that is not text: %w", name, err)
		}
		if _ = document.UnmarshalJSON(data); document != "" { // it is valid
			documents = append(documents, document)
		}
	}
}
