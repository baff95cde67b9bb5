package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/strict"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Decode reads a TOML file, and refuses a key that it does not have.
func Decode[T any](data []byte) (keys T, err error) {
	err = decodeInto(&keys, data)
	return keys, err
}

// decodeWithOptions reads a TOML file that has the keys of T, and beside them the keys of some options.
func decodeWithOptions[T any](data []byte, rows []option.Option) (keys T, options contracts.Options, err error) {
	// The decoder must see one struct with all the keys to say which one is unknown, and on what line.
	var fields []reflect.StructField
	for i, row := range rows {
		tag := reflect.StructTag(`toml:"` + row.Key() + `"`)
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Option", i), Type: row.FileType(), Tag: tag})
	}
	own := reflect.VisibleFields(reflect.TypeFor[T]())
	file := reflect.New(reflect.StructOf(append(fields, own...))).Elem()
	if err := decodeInto(file.Addr().Interface(), data); err != nil {
		return keys, options, err
	}

	for i := range own {
		reflect.ValueOf(&keys).Elem().Field(i).Set(file.Field(len(rows) + i))
	}
	var faults []error
	for i, row := range rows {
		faults = append(faults, row.SetFromFile(&options, file.Field(i)))
	}
	faults = append(faults, option.Validate(options))
	return keys, options, errors.Join(faults...)
}

// decodeInto fills the struct that keys points to. Its errors name the line, and what could stand there.
func decodeInto(keys any, data []byte) error {
	file := reflect.TypeOf(keys).Elem()
	text := bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))
	err := toml.NewDecoder(text).DisallowUnknownFields().Decode(keys)
	if unknown, isUnknown := errors.AsType[*toml.StrictMissingError](err); isUnknown {
		first := unknown.Errors[0]
		line, _ := first.Position()
		known := strings.Join(keyNames(file, first.Key()), ", ")
		return fmt.Errorf("line %d: %q is not a key of this file. Use one of %s", line, strings.Join(first.Key(), "."), known)
	}
	if bad, isBad := errors.AsType[*toml.DecodeError](err); isBad {
		line, _ := bad.Position()
		return fmt.Errorf("line %d: %s", line, explain(bad, file))
	}
	return err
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
