package declarative

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/starlark/bounded"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// hookParameters holds the name of each hook, and how many parameters it has.
var hookParameters = map[string]int{
	"barrier":       3,
	"compare":       2,
	"detect":        1,
	"direct":        1,
	"hard_gate":     1,
	"large":         1,
	"packet":        1,
	"proposed":      1,
	"realized":      1,
	"reconcile":     2,
	"scoped":        1,
	"strategies":    1,
	"validate_plan": 1,
}

type hooks map[string]*starlark.Function

// loadHooks refuses a function that is no hook, since a misspelt one would silently never run.
func loadHooks(source string) (hooks, error) {
	globals, err := bounded.Load(hooksFile, source, nil)
	h := hooks{}
	for _, name := range globals.Keys() {
		function, isFunction := globals[name].(*starlark.Function)
		wanted, isHook := hookParameters[name]
		switch {
		case isHook && (!isFunction || function.NumParams() != wanted):
			err = errors.Join(err, fmt.Errorf("%s: %s must be a function of %d arguments", hooksFile, name, wanted))
		case isHook:
			h[name] = function
		case isFunction && name[0] != '_':
			const notAHook = "%s: %s is not a hook. Start a helper's name with _, or use one of %s"
			known := strings.Join(slices.Sorted(maps.Keys(hookParameters)), ", ")
			err = errors.Join(err, fmt.Errorf(notAHook, function.Position(), name, known))
		}
	}
	return h, err
}

func (h hooks) has(name string) bool { return h[name] != nil }

// call passes values in and out as JSON. A hook that is not there, or returns None, gives the zero value.
func call[R any](h hooks, name string, arguments ...any) (result R, err error) {
	if !h.has(name) {
		return result, nil
	}
	values := make([]starlark.Value, len(arguments))
	for i, argument := range arguments {
		// The value is JSON already, so this cannot fail.
		text, _ := contracts.JSONOf(argument).MarshalJSON()
		values[i], err = bounded.FromJSON(string(text))
		if err != nil {
			return result, err
		}
	}
	returned, err := bounded.Call(h[name], values...)
	if err != nil || returned == starlark.None {
		return result, err
	}
	result, err = decodeResult[R](returned)
	if err != nil {
		return result, fmt.Errorf("%s: %s: %s", hooksFile, name, strings.TrimPrefix(err.Error(), "- "))
	}
	return result, nil
}

func decodeResult[R any](returned starlark.Value) (result R, err error) {
	text, err := bounded.ToJSON(returned)
	if err != nil {
		return result, err
	}
	return plan.Decode[R]("result", contracts.JSON(text))
}

// answerOrFailure returns a hook's text, or else says that it failed. Where any text is an objection, a failure therefore objects.
func answerOrFailure(text string, err error) string {
	if err != nil {
		return "the hook failed: " + err.Error()
	}
	return text
}

// vectorOrNaN returns a hook's vector. For a hook that failed it returns one from which no distance is recorded.
func vectorOrNaN(v []float64, err error) []float64 {
	if err != nil {
		return []float64{math.NaN()}
	}
	return v
}
