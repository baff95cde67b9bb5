// Package config reads Pawl's settings and says where it keeps things.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawl-dev/pawl/internal/strict"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// WorkspaceFile is the name of a workspace's own settings.
const WorkspaceFile = "pawl.toml"

// IgnoredSettings is what a user is told whose own copy of that file is not the one that counts.
const IgnoredSettings = "The pawl.toml in your folder was ignored, because settings come from the base and it does not have that version. " +
	"To try it, add --config pawl.toml."

// Workspace is what a workspace says of itself. It is not trusted.
type Workspace struct {
	Options contracts.Options
	// Advisory names the checks that do not decide the hard pass.
	Advisory []string
	// Skip names the stock checks, or the projects' folders, that are not to be checked.
	Skip   []string
	Checks []contracts.Check
	Rig    contracts.Rig
	// Recipes say how projects are set up, built and tested.
	Recipes []contracts.Recipe
}

// shared holds the keys that both files may have. Pointers tell zero from absent.
type shared struct {
	Domain       string   `toml:"domain"`
	Language     string   `toml:"language"`
	Tolerate     []string `toml:"tolerate"`
	Fresh        bool     `toml:"fresh"`
	Shards       *int     `toml:"shards"`
	MaxTurns     *int     `toml:"max_turns"`
	MaxTokens    *int64   `toml:"max_tokens"`
	MaxCost      *float64 `toml:"max_cost"`
	Timeout      *string  `toml:"timeout"`
	CheckTimeout *string  `toml:"check_timeout"`
}

type workspaceKeys struct {
	shared
	Advisory  []string          `toml:"advisory"`
	Skip      []string          `toml:"skip"`
	TestFiles []string          `toml:"test_files"`
	Env       map[string]string `toml:"env"`
	Checks    []CheckKeys       `toml:"check"`
	Sidecars  []sidecarKeys     `toml:"sidecar"`
	Projects  []projectKeys     `toml:"project"`
}

// ParseWorkspace reads a pawl.toml. Its errors start with the file's name.
func ParseWorkspace(name string, data []byte) (Workspace, error) {
	keys, err := Decode[workspaceKeys](data)
	if err != nil {
		return Workspace{}, fmt.Errorf("%s: %w", name, err)
	}
	options, badOptions := keys.options()
	checks, badChecks := Checks(keys.Checks)
	rig, badRig := keys.rig()
	recipes, badRecipes := readRecipes(keys.Projects)
	if err := errors.Join(badOptions, Validate(options), badChecks, badRig, badRecipes); err != nil {
		return Workspace{}, fmt.Errorf("%s: %w", name, err)
	}
	return Workspace{Options: options, Advisory: keys.Advisory, Skip: keys.Skip, Checks: checks, Rig: rig, Recipes: recipes}, nil
}

// Decode reads a TOML file, and refuses a key that it does not have.
func Decode[T any](data []byte) (keys T, err error) {
	err = toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).DisallowUnknownFields().Decode(&keys)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := strings.Join(unknown.Errors[0].Key(), ".")
		return keys, fmt.Errorf("line %d: %q is not a key of this file. Use one of %s", line, key, strings.Join(keyNames(reflect.TypeFor[T](), unknown.Errors[0].Key()), ", "))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return keys, fmt.Errorf("line %d: %s", line, explain(bad, reflect.TypeFor[T]()))
	}
	return keys, err
}

// explain says what a key must hold, where the library would name a Go type.
func explain(bad *toml.DecodeError, file reflect.Type) string {
	said := strings.TrimPrefix(bad.Error(), "toml: ")
	wanted := typeAt(file, bad.Key())
	isWrongType := strings.HasPrefix(said, "cannot decode TOML") || strings.HasPrefix(said, "cannot store")
	switch {
	case !isWrongType:
		return said
	case wanted == nil:
		return "the value is of the wrong kind"
	case wanted.Kind() == reflect.Slice:
		return fmt.Sprintf("%s: it must be a list, in which each entry is %s", strings.Join(bad.Key(), "."), strict.Kind(wanted.Elem()))
	default:
		return fmt.Sprintf("%s: it must be %s", strings.Join(bad.Key(), "."), strict.Kind(wanted))
	}
}

// typeAt returns the type of the value under a dotted key, or nil.
func typeAt(t reflect.Type, key []string) reflect.Type {
	if len(key) == 0 {
		return nil
	}
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var inner reflect.Type
	if t.Kind() == reflect.Map {
		inner = t.Elem()
	}
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if strings.EqualFold(field.Tag.Get("toml"), key[0]) {
				inner = field.Type
			}
		}
	}
	if inner == nil || len(key) == 1 {
		return inner
	}
	return typeAt(inner, key[1:])
}

// keyNames returns the keys of the table that holds an unknown one.
func keyNames(t reflect.Type, unknown []string) (names []string) {
	for _, field := range reflect.VisibleFields(t) {
		name := field.Tag.Get("toml")
		table := field.Type
		if table.Kind() == reflect.Slice || table.Kind() == reflect.Pointer {
			table = table.Elem()
		}
		if len(unknown) > 1 && strings.EqualFold(name, unknown[0]) && table.Kind() == reflect.Struct {
			return keyNames(table, unknown[1:])
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (k shared) options() (contracts.Options, error) {
	o := contracts.Options{Domain: k.Domain, Language: k.Language, Tolerate: k.Tolerate, Fresh: k.Fresh}
	err := errors.Join(
		limit("shards", k.Shards, &o.Shards),
		limit("max_turns", k.MaxTurns, &o.MaxTurns), limit("max_tokens", k.MaxTokens, &o.MaxTokens), limit("max_cost", k.MaxCost, &o.MaxCost),
		duration("timeout", k.Timeout, &o.Timeout), duration("check_timeout", k.CheckTimeout, &o.CheckTimeout),
	)
	return o, err
}

func limit[T number](key string, written, into *T) error {
	if written == nil {
		return nil
	}
	if *written <= 0 {
		return fmt.Errorf("%s: it must be more than 0", key)
	}
	*into = *written
	return nil
}

func duration(key string, written *string, into *contracts.Duration) error {
	if written == nil {
		return nil
	}
	var d contracts.Duration
	if err := d.UnmarshalText([]byte(*written)); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return limit(key, &d, into)
}
