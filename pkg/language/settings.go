package language

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// Table is a TOML or JSON document, or a part of one.
type Table = map[string]any

// Codec reads and writes one kind of manifest.
type Codec struct {
	decode func([]byte, any) error
	encode func(any) ([]byte, error)
}

// The codecs. JSON allows comments and trailing commas.
var (
	TOML = Codec{decode: toml.Unmarshal, encode: toml.Marshal}
	JSON = Codec{decode: decodeLenientJSON, encode: json.Marshal}
)

func decodeLenientJSON(data []byte, into any) error {
	plain, err := hujson.Standardize(bytes.Clone(data))
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// Decode reads a document into a value.
func (c Codec) Decode(text string, into any) error {
	return c.decode([]byte(strings.TrimPrefix(text, "\ufeff")), into)
}

// Graft returns the document into, with the named keys as the document from has them. A key is a path with dots, whose
// parts may be globs, such as "compilerOptions.strict*". A named key that from does not have is removed, and a nil from has none.
// Into is returned as it is if it is nil, if either document does not parse, or if they agree on the keys.
func (c Codec) Graft(into, from []byte, keys ...string) []byte {
	if into == nil {
		return nil
	}
	var ours, theirs Table
	if err := c.Decode(string(into), &ours); err != nil {
		return into
	}
	if from != nil {
		if err := c.Decode(string(from), &theirs); err != nil {
			return into
		}
	}
	grafted := ours
	for _, key := range keys {
		grafted = graftKey(grafted, theirs, strings.Split(key, "."))
	}
	if reflect.DeepEqual(grafted, ours) {
		return into
	}
	data, err := c.encode(grafted)
	if err != nil {
		return into
	}
	return data
}

// graftKey returns a copy of our table in which one key, given as the parts of its path, is as their table has it.
func graftKey(ours, theirs Table, key []string) Table {
	grafted := Table{}
	maps.Copy(grafted, ours)
	names := lists.SortedSet(slices.Collect(maps.Keys(ours)), slices.Collect(maps.Keys(theirs)))
	for _, name := range names {
		if matches, _ := path.Match(key[0], name); !matches {
			continue
		}
		switch {
		case len(key) > 1:
			ourTable, _ := ours[name].(Table)
			theirTable, _ := theirs[name].(Table)
			inner := graftKey(ourTable, theirTable, key[1:])
			// An empty table is not added where we had none.
			if len(inner) > 0 || len(ourTable) > 0 {
				grafted[name] = inner
			}
		case theirs[name] == nil:
			delete(grafted, name)
		default:
			grafted[name] = theirs[name]
		}
	}
	return grafted
}

// Named reports whether a file's name matches one of the globs.
func Named(name string, globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := path.Match(glob, path.Base(name)) // A plug-in's globs are constants, and so are well formed.
		return matches
	})
}
