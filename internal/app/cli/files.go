package cli

import (
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxText = 4 << 20

// readText reads a file, or standard input for "-".
func readText(name string) ([]byte, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		file, err = os.Open(name)
		if err != nil {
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
