package option

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

const onlyTheOperator = "only the operator may set it, where the detector runs"

// text is an option that holds one word or phrase.
type text struct {
	at       func(*Options) *string
	standard string
	// choices, if set, lists all the values that it can have, in any letter case.
	choices []string
	// ignoresCase says that the value means the same in any letter case.
	ignoresCase bool
	// isPath says that a flag's value is made absolute, and that any other must be so.
	isPath bool
	// valid, if set, returns an error for a value that is wrong.
	valid func(string) error
	// combine, if set, merges two values where otherwise the upper one would win.
	combine func(upper, lower string) string
}

func (t text) parse(into *Options, _, written string) (err error) {
	if t.isPath {
		written, err = filepath.Abs(written)
	}
	*t.at(into) = written
	return err
}

func (t text) fileType() reflect.Type { return reflect.TypeFor[*string]() }

func (t text) take(into *Options, decoded any) error {
	*t.at(into) = *decoded.(*string)
	return nil
}

func (t text) check(o Options) error {
	value := *t.at(&o)
	switch {
	case value == "":
		return nil
	case t.choices != nil && !slices.Contains(t.choices, strings.ToLower(value)):
		return fmt.Errorf("%q is not one of %s", value, strings.Join(t.choices, ", "))
	default:
		return checkEntry(value, t.isPath, t.valid)
	}
}

func checkEntry(value string, isPath bool, valid func(string) error) error {
	if isPath && !filepath.IsAbs(value) {
		return fmt.Errorf("%q is not an absolute path", value)
	}
	if valid == nil {
		return nil
	}
	return valid(value)
}

func (t text) setDefault(into *Options) { *t.at(into) = t.standard }

func (t text) showDefault() string { return t.standard }

// plain returns the value as it is stored, which is in lower case if its case means nothing.
func (t text) plain(o Options) string {
	if t.choices != nil || t.ignoresCase {
		return strings.ToLower(*t.at(&o))
	}
	return *t.at(&o)
}

func (t text) merge(upper *Options, lower Options, _ string) {
	own := t.plain(*upper)
	under := t.plain(lower)
	if t.combine != nil && own != "" && under != "" {
		own = t.combine(own, under)
	}
	*t.at(upper) = cmp.Or(own, under)
}

func (t text) excess(asked, operator Options, _ string, freedom Freedom) string {
	if freedom == MayChoose || t.plain(asked) == "" || t.plain(asked) == t.plain(operator) {
		return ""
	}
	return onlyTheOperator
}

func (t text) unset(into *Options) { *t.at(into) = "" }

// list is an option whose flag can be repeated. The lists of several settings add up.
type list struct {
	at     func(*Options) *[]string
	isPath bool
	valid  func(string) error
	// hasCommas says that one flag may give several entries, with commas between them.
	hasCommas bool
	// isOrdered says that the order matters, so an upper list takes the place of a lower one.
	isOrdered bool
}

func (l list) parse(into *Options, _, written string) (err error) {
	if l.isPath {
		written, err = filepath.Abs(written)
	}
	entries := []string{written}
	if l.hasCommas {
		entries = strings.FieldsFunc(written, func(c rune) bool { return c == ',' })
	}
	*l.at(into) = append(*l.at(into), entries...)
	return err
}

func (l list) fileType() reflect.Type { return reflect.TypeFor[[]string]() }

func (l list) take(into *Options, decoded any) error {
	*l.at(into) = decoded.([]string)
	return nil
}

func (l list) check(o Options) error {
	for _, entry := range *l.at(&o) {
		if err := checkEntry(entry, l.isPath, l.valid); err != nil {
			return err
		}
	}
	return nil
}

func (list) setDefault(*Options) {}

func (list) showDefault() string { return "" }

func (l list) merge(upper *Options, lower Options, _ string) {
	own := l.at(upper)
	switch {
	case !l.isOrdered:
		*own = lists.SortedSet(*own, *l.at(&lower))
	case len(*own) == 0:
		*own = *l.at(&lower)
	}
}

func (l list) excess(asked, operator Options, _ string, freedom Freedom) string {
	if freedom == MayChoose || isAmong(*l.at(&asked), *l.at(&operator)) {
		return ""
	}
	return "only the operator may add one, where the detector runs"
}

func (l list) unset(into *Options) { *l.at(into) = nil }

func isAmong(some, all []string) bool {
	return lists.All(some, func(entry string) bool { return slices.Contains(all, entry) })
}

// toggle is an option that is on or off. False only means that it is not set, so one
// that a flag or a variable turns off is listed in Options.Off, to beat a file that turns it on.
type toggle struct{ at func(*Options) *bool }

func (t toggle) parse(into *Options, key, written string) error {
	isOn, err := strconv.ParseBool(written)
	if err != nil {
		return errors.New("it must be true or false")
	}
	*t.at(into) = isOn
	into.Off = lists.Without(into.Off, func(other string) bool { return other == key })
	if !isOn {
		into.Off = append(into.Off, key)
	}
	return nil
}

func (t toggle) fileType() reflect.Type { return reflect.TypeFor[*bool]() }

func (t toggle) take(into *Options, decoded any) error {
	*t.at(into) = *decoded.(*bool)
	return nil
}

func (toggle) check(Options) error { return nil }

func (toggle) setDefault(*Options) {}

func (toggle) showDefault() string { return "" }

func (t toggle) merge(upper *Options, lower Options, key string) {
	if *t.at(upper) || slices.Contains(upper.Off, key) {
		return
	}
	*t.at(upper) = *t.at(&lower)
	if slices.Contains(lower.Off, key) {
		upper.Off = lists.Plus(upper.Off, key)
	}
}

func (t toggle) excess(asked, operator Options, key string, freedom Freedom) string {
	turnsOn := *t.at(&asked) && !*t.at(&operator)
	turnsOff := slices.Contains(asked.Off, key) && *t.at(&operator)
	switch {
	case turnsOff && freedom != MayChoose:
		return "the operator has turned it on, and a goal cannot turn it off"
	case turnsOn && freedom == OperatorOnly:
		return onlyTheOperator
	default:
		return ""
	}
}

func (t toggle) unset(into *Options) { *t.at(into) = false }

// temperature is the one number for which zero is a value, and so its field is a pointer.
type temperature struct{}

func (temperature) parse(into *Options, _, written string) error {
	value, err := strconv.ParseFloat(written, 64)
	if err != nil {
		return errors.New("it must be a number")
	}
	into.Temperature = &value
	return nil
}

func (temperature) fileType() reflect.Type { return reflect.TypeFor[*float64]() }

func (temperature) take(into *Options, decoded any) error {
	into.Temperature = decoded.(*float64)
	return nil
}

func (temperature) check(o Options) error {
	if t := o.Temperature; t != nil && (math.IsNaN(*t) || *t < 0 || *t > 2) {
		return errors.New("it must be from 0 to 2")
	}
	return nil
}

func (temperature) setDefault(*Options) {}

func (temperature) showDefault() string { return "" }

func (temperature) merge(upper *Options, lower Options, _ string) {
	upper.Temperature = cmp.Or(upper.Temperature, lower.Temperature)
}

func (temperature) excess(asked, _ Options, _ string, freedom Freedom) string {
	if freedom == MayChoose || asked.Temperature == nil {
		return ""
	}
	return onlyTheOperator
}

func (temperature) unset(into *Options) { into.Temperature = nil }
