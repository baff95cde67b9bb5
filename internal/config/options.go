package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/internal/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// MostTurns is the longest transcript whose references fit in one message.
const MostTurns = 2000

type number interface{ ~int | ~int64 | ~float64 }

// Defaults returns the options of a goal for which nothing is set.
func Defaults() contracts.Options {
	return contracts.Options{Plan: "auto", Sandbox: string(sandbox.Auto), Limits: contracts.Limits{
		MaxTurns: 60, MaxTokens: 2_000_000,
		Timeout: contracts.Duration(time.Hour), CheckTimeout: contracts.Duration(10 * time.Minute),
	}}
}

// Over returns upper with what it leaves unset taken from lower. Lists add up.
func Over(upper, lower contracts.Options) contracts.Options {
	both := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	return contracts.Options{
		Domain: cmp.Or(upper.Domain, lower.Domain), Language: cmp.Or(upper.Language, lower.Language),
		Model: cmp.Or(upper.Model, lower.Model), BaseURL: cmp.Or(upper.BaseURL, lower.BaseURL),
		Plan: strings.ToLower(cmp.Or(upper.Plan, lower.Plan)), Sandbox: strings.ToLower(cmp.Or(upper.Sandbox, lower.Sandbox)),
		Tolerate: both(upper.Tolerate, lower.Tolerate), AllowPath: both(upper.AllowPath, lower.AllowPath),
		AllowTestChange: both(upper.AllowTestChange, lower.AllowTestChange),
		Limits: contracts.Limits{
			MaxTurns: cmp.Or(upper.MaxTurns, lower.MaxTurns), MaxTokens: cmp.Or(upper.MaxTokens, lower.MaxTokens),
			MaxCost: cmp.Or(upper.MaxCost, lower.MaxCost),
			Timeout: cmp.Or(upper.Timeout, lower.Timeout), CheckTimeout: cmp.Or(upper.CheckTimeout, lower.CheckTimeout),
		},
	}
}

// Within unsets the limits that are looser than the ceiling's, and describes each.
func Within(l, ceiling contracts.Limits) (contracts.Limits, []string) {
	looser := []string{
		drop("max_turns", &l.MaxTurns, ceiling.MaxTurns), drop("max_tokens", &l.MaxTokens, ceiling.MaxTokens),
		drop("max_cost", &l.MaxCost, ceiling.MaxCost),
		drop("timeout", &l.Timeout, ceiling.Timeout), drop("check_timeout", &l.CheckTimeout, ceiling.CheckTimeout),
	}
	return l, slices.DeleteFunc(looser, func(s string) bool { return s == "" })
}

func drop[T number](key string, value *T, ceiling T) (looser string) {
	if ceiling > 0 && *value > ceiling {
		looser, *value = fmt.Sprintf("%s: %v is above the operator's limit of %v", key, *value, ceiling), 0
	}
	return looser
}

// Validate returns an error that names each option with a value that it cannot have.
func Validate(o contracts.Options) error {
	var faults []error
	need := func(holds bool, format string, args ...any) {
		if !holds {
			faults = append(faults, fmt.Errorf(format, args...))
		}
	}
	need(o.MaxTurns >= 0 && o.MaxTurns <= MostTurns, "max_turns: it must be from 1 to %d", MostTurns)
	need(o.MaxTokens >= 0, "max_tokens: it must be more than 0")
	need(finite(o.MaxCost), "max_cost: it must be a number of dollars above 0")
	need(o.Timeout >= 0, "timeout: it must be more than 0")
	need(o.CheckTimeout >= 0, "check_timeout: it must be more than 0")
	need(slices.Contains([]string{"", "auto", "single"}, strings.ToLower(o.Plan)), "plan: %q is not one of auto, single", o.Plan)
	need(o.Sandbox == "" || slices.Contains(sandbox.Kinds(), sandbox.Kind(strings.ToLower(o.Sandbox))),
		"sandbox: %q is not one of auto, bubblewrap, landlock, none", o.Sandbox)
	for _, glob := range o.AllowPath {
		need(doublestar.ValidatePattern(glob), "allow_path: %q is not a glob", glob)
	}
	if o.BaseURL != "" {
		u, err := url.Parse(o.BaseURL)
		// The URL is stored with the goal, and is not echoed here either.
		need(err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") && u.User == nil && u.RawQuery == "",
			"base_url: it must be like http://localhost:11434/v1, with no credentials or query; a key goes in PAWL_API_KEY")
	}
	return errors.Join(faults...)
}

func finite(x float64) bool { return x >= 0 && !math.IsInf(x, 1) }
