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
	TOML = Codec{toml.Unmarshal, toml.Marshal}
	JSON = Codec{func(data []byte, into any) error {
		plain, err := hujson.Standardize(bytes.Clone(data))
		if err != nil {
			return err
		}
		return json.Unmarshal(plain, into)
	}, json.Marshal}
)

// Decode reads a document into a value.
func (c Codec) Decode(text string, into any) error {
	return c.decode([]byte(strings.TrimPrefix(text, "\ufeff")), into)
}

// Graft returns one document with the named keys as another has them. A key is
// a path with dots, whose last part may be a glob. If either document does not
// parse, or is absent, there is nothing to take and into is returned.
func (c Codec) Graft(into, from []byte, keys ...string) []byte {
	var ours, theirs Table
	if into == nil || c.Decode(string(into), &ours) != nil || (from != nil && c.Decode(string(from), &theirs) != nil) {
		return into
	}
	grafted := ours
	for _, key := range keys {
		grafted = graftKey(grafted, theirs, strings.Split(key, "."))
	}
	if data, err := c.encode(grafted); err == nil && !reflect.DeepEqual(grafted, ours) {
		return data
	}
	return into
}

func graftKey(ours, theirs Table, key []string) Table {
	next := Table{}
	maps.Copy(next, ours)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(ours)), maps.Keys(theirs)) {
		own, _ := ours[name].(Table)
		other, _ := theirs[name].(Table)
		switch named, _ := path.Match(key[0], name); {
		case !named:
		case len(key) > 1:
			if inner := graftKey(own, other, key[1:]); len(inner)+len(own) > 0 {
				next[name] = inner
			}
		case theirs[name] == nil:
			delete(next, name)
		default:
			next[name] = theirs[name]
		}
	}
	return next
}

// Named reports whether a file's name matches one of the globs.
func Named(name string, globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := path.Match(glob, path.Base(name)) // a plugin's globs are constants
		return matches
	})
}
