package option

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

type numeric interface {
	int | int64 | float64 | contracts.Duration
}

// number is an option that holds a count, an amount of dollars or a time. Zero means that it is not set.
type number[T numeric] struct {
	at       func(*Options) *T
	standard T
	// most, if set, is the largest value that anyone may give.
	most T
}

var errNotPositive = errors.New("it must be more than 0")

func (n number[T]) parse(into *Options, _, written string) error {
	value, kind, err := parseNumber[T](strings.TrimSpace(written))
	if isPositive := value > 0; err != nil || !isPositive {
		return fmt.Errorf("it must be %s, above 0", kind)
	}
	*n.at(into) = value
	return nil
}

// parseNumber also returns what a number of that type is called.
func parseNumber[T numeric](written string) (value T, kind string, err error) {
	switch any(value).(type) {
	case contracts.Duration:
		var d contracts.Duration
		err = d.UnmarshalText([]byte(written))
		return T(d), "a duration such as 90s", err
	case float64:
		dollars, err := strconv.ParseFloat(written, 64)
		return T(dollars), "a number of dollars", err
	default:
		whole, err := strconv.ParseInt(written, 10, 64)
		return T(whole), "a whole number", err
	}
}

// fileType is text for a time, since TOML has no durations.
func (n number[T]) fileType() reflect.Type {
	if _, isTime := any(n.standard).(contracts.Duration); isTime {
		return reflect.TypeFor[*string]()
	}
	return reflect.TypeFor[*T]()
}

func (n number[T]) take(into *Options, decoded any) (err error) {
	var value T
	switch decoded := decoded.(type) {
	case *string:
		value, _, err = parseNumber[T](*decoded)
	case *T:
		value = *decoded
	}
	if err != nil {
		return err
	}
	if value <= 0 {
		return errNotPositive
	}
	*n.at(into) = value
	return nil
}

func (n number[T]) check(o Options) error {
	value := *n.at(&o)
	switch {
	case n.most > 0 && (value < 0 || value > n.most):
		return fmt.Errorf("it must be from 1 to %v", n.most)
	case value < 0 || math.IsNaN(float64(value)) || math.IsInf(float64(value), 0):
		return errNotPositive
	default:
		return nil
	}
}

func (n number[T]) setDefault(into *Options) { *n.at(into) = n.standard }

func (n number[T]) showDefault() string {
	if n.standard == 0 {
		return ""
	}
	// Go writes an hour as 1h0m0s.
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(fmt.Sprint(n.standard))
}

// showMost returns the upper bound, or "" if there is none.
func (n number[T]) showMost() string {
	if n.most == 0 {
		return ""
	}
	return fmt.Sprint(n.most)
}

func (n number[T]) merge(upper *Options, lower Options, _ string) {
	*n.at(upper) = cmp.Or(*n.at(upper), *n.at(&lower))
}

func (n number[T]) excess(asked, operator Options, _ string, freedom Freedom) string {
	value := *n.at(&asked)
	ceiling := *n.at(&operator)
	switch {
	case freedom == OperatorOnly && value != 0 && value != ceiling:
		return onlyTheOperator
	case freedom == MayTighten && ceiling > 0 && value > ceiling:
		return fmt.Sprintf("%v is above the operator's limit of %v", value, ceiling)
	default:
		return ""
	}
}

func (n number[T]) unset(into *Options) { *n.at(into) = 0 }
