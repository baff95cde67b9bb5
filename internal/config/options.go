package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/internal/workspace/egress"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// MostTurns is the longest transcript whose references fit in one message.
const MostTurns = 2000

// MostAtOnce bounds both the branches of a round and the agent steps that run side by side.
const MostAtOnce = 8

// mostShards is as many requests as a goal may have outstanding.
const mostShards = 16

type number interface{ ~int | ~int64 | ~float64 }

// Defaults returns the options of a goal for which nothing is set.
func Defaults() contracts.Options {
	return contracts.Options{Plan: "auto", Sandbox: string(sandbox.Auto), Limits: contracts.Limits{
		MaxTurns: 60, MaxTokens: 2_000_000, MaxRounds: 5, MaxBranches: 3, MaxParallel: 4, MaxReplans: 10,
		Timeout: contracts.Duration(time.Hour), CheckTimeout: contracts.Duration(10 * time.Minute), AgentTimeout: contracts.Duration(30 * time.Minute),
		StallTimeout: contracts.Duration(5 * time.Minute), ApprovalTimeout: contracts.Duration(24 * time.Hour),
	}}
}

// Over returns upper with what it leaves unset taken from lower. Lists add up, but for the fallback chain.
func Over(upper, lower contracts.Options) contracts.Options {
	both := func(a, b []string) []string { return lists.SortedSet(a, b) }
	if upper.Model != "" {
		// A model takes the place of an agent, and an address that was set for one provider is not another's.
		lower.Agent = ""
		if lower.Model != "" && !strings.EqualFold(providerOf(upper.Model), providerOf(lower.Model)) {
			lower.BaseURL = ""
		}
	}
	if len(upper.FallbackModels) == 0 {
		upper.FallbackModels = lower.FallbackModels
	}
	upper.Replan = contracts.ReplanMode(strings.ToLower(string(upper.Replan)))
	if lower.Replan != "" {
		upper.Replan = upper.Replan.And(contracts.ReplanMode(strings.ToLower(string(lower.Replan))))
	}
	return contracts.Options{
		Review: upper.Review || lower.Review, Ask: upper.Ask || lower.Ask, Replan: upper.Replan,
		Fresh: upper.Fresh || lower.Fresh, Shards: cmp.Or(upper.Shards, lower.Shards),
		Domain: cmp.Or(upper.Domain, lower.Domain), Language: cmp.Or(upper.Language, lower.Language),
		Model: cmp.Or(upper.Model, lower.Model), BaseURL: cmp.Or(upper.BaseURL, lower.BaseURL),
		Plan: strings.ToLower(cmp.Or(upper.Plan, lower.Plan)), Sandbox: strings.ToLower(cmp.Or(upper.Sandbox, lower.Sandbox)),
		Tolerate: both(upper.Tolerate, lower.Tolerate), AllowPath: both(upper.AllowPath, lower.AllowPath),
		AllowTestChange: both(upper.AllowTestChange, lower.AllowTestChange), Bundle: cmp.Or(upper.Bundle, lower.Bundle),
		Config:    cmp.Or(upper.Config, lower.Config),
		AllowHost: both(upper.AllowHost, lower.AllowHost),
		PlanModel: cmp.Or(upper.PlanModel, lower.PlanModel), EscalateModel: cmp.Or(upper.EscalateModel, lower.EscalateModel),
		AdjudicateModel: cmp.Or(upper.AdjudicateModel, lower.AdjudicateModel), FallbackModels: upper.FallbackModels,
		TextTools: upper.TextTools || lower.TextTools, ContextTokens: cmp.Or(upper.ContextTokens, lower.ContextTokens),
		Temperature: cmp.Or(upper.Temperature, lower.Temperature),
		Agent:       cmp.Or(upper.Agent, lower.Agent), AgentEnv: both(upper.AgentEnv, lower.AgentEnv), AgentPath: both(upper.AgentPath, lower.AgentPath),
		Limits: contracts.Limits{
			MaxTurns: cmp.Or(upper.MaxTurns, lower.MaxTurns), MaxTokens: cmp.Or(upper.MaxTokens, lower.MaxTokens),
			MaxCost: cmp.Or(upper.MaxCost, lower.MaxCost), MaxRounds: cmp.Or(upper.MaxRounds, lower.MaxRounds),
			Timeout: cmp.Or(upper.Timeout, lower.Timeout), CheckTimeout: cmp.Or(upper.CheckTimeout, lower.CheckTimeout),
			AgentTimeout: cmp.Or(upper.AgentTimeout, lower.AgentTimeout), StallTimeout: cmp.Or(upper.StallTimeout, lower.StallTimeout),
			ApprovalTimeout: cmp.Or(upper.ApprovalTimeout, lower.ApprovalTimeout), MaxReplans: cmp.Or(upper.MaxReplans, lower.MaxReplans),
			MaxBranches: cmp.Or(upper.MaxBranches, lower.MaxBranches), MaxParallel: cmp.Or(upper.MaxParallel, lower.MaxParallel),
		},
	}
}

func providerOf(model string) string {
	provider, _, _ := strings.Cut(model, "/")
	return provider
}

// Within unsets the limits that are looser than the ceiling's, and describes each.
func Within(l, ceiling contracts.Limits) (contracts.Limits, []string) {
	looser := []string{
		drop("max_turns", &l.MaxTurns, ceiling.MaxTurns), drop("max_tokens", &l.MaxTokens, ceiling.MaxTokens),
		drop("max_cost", &l.MaxCost, ceiling.MaxCost),
		drop("timeout", &l.Timeout, ceiling.Timeout), drop("check_timeout", &l.CheckTimeout, ceiling.CheckTimeout),
		drop("max_rounds", &l.MaxRounds, ceiling.MaxRounds), drop("agent_timeout", &l.AgentTimeout, ceiling.AgentTimeout),
		drop("stall_timeout", &l.StallTimeout, ceiling.StallTimeout), drop("approval_timeout", &l.ApprovalTimeout, ceiling.ApprovalTimeout),
		drop("max_branches", &l.MaxBranches, ceiling.MaxBranches), drop("max_parallel", &l.MaxParallel, ceiling.MaxParallel), drop("max_replans", &l.MaxReplans, ceiling.MaxReplans),
	}
	return l, slices.DeleteFunc(looser, func(s string) bool { return s == "" })
}

func drop[T number](key string, value *T, ceiling T) (looser string) {
	if ceiling > 0 && *value > ceiling {
		looser = fmt.Sprintf("%s: %v is above the operator's limit of %v", key, *value, ceiling)
		*value = 0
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
	need(o.Shards >= 0 && o.Shards <= mostShards, "shards: it must be from 1 to %d", mostShards)
	need(finite(o.MaxCost), "max_cost: it must be a number of dollars above 0")
	for key, value := range map[string]int64{
		"max_tokens": o.MaxTokens, "context_tokens": o.ContextTokens, "max_rounds": int64(o.MaxRounds), "timeout": int64(o.Timeout), "check_timeout": int64(o.CheckTimeout),
		"agent_timeout": int64(o.AgentTimeout), "stall_timeout": int64(o.StallTimeout), "approval_timeout": int64(o.ApprovalTimeout), "max_replans": int64(o.MaxReplans),
	} {
		need(value >= 0, "%s: it must be more than 0", key)
	}
	need(o.Temperature == nil || (finite(*o.Temperature) && *o.Temperature <= 2), "temperature: it must be from 0 to 2")
	need(o.Agent == "" || strings.TrimSpace(o.Agent) != "", "agent: it is blank. Give a shell command")
	for _, name := range o.AgentEnv {
		// What follows an equals sign would be a secret, and is not echoed.
		need(name != "" && !strings.Contains(name, "="), "agent_env: give only the name of a variable, and set it in Pawl's environment")
	}
	for _, name := range append(slices.Clone(o.AgentPath), cmp.Or(o.Bundle, "/")) {
		need(filepath.IsAbs(name), "agent_path and bundle: %q is not an absolute path", name)
	}
	need(o.Config == "" || filepath.IsAbs(o.Config), "config: %q is not an absolute path", o.Config)
	need(slices.Contains([]string{"", "auto", "single", "graph"}, strings.ToLower(o.Plan)), "plan: %q is not one of auto, single, graph", o.Plan)
	need(o.Replan == "" || contracts.ReplanMode(strings.ToLower(string(o.Replan))).Valid(), "replan: %q is not one of automatic, confirm, suggest", o.Replan)
	need(min(o.MaxBranches, o.MaxParallel) >= 0 && max(o.MaxBranches, o.MaxParallel) <= MostAtOnce, "max_branches and max_parallel: they must be from 1 to %d", MostAtOnce)
	need(o.Sandbox == "" || slices.Contains(sandbox.Kinds(), sandbox.Kind(strings.ToLower(o.Sandbox))),
		"sandbox: %q is not one of auto, bubblewrap, landlock, none", o.Sandbox)
	for _, glob := range o.AllowPath {
		need(doublestar.ValidatePattern(glob), "allow_path: %q is not a glob", glob)
	}
	for _, host := range o.AllowHost {
		faults = append(faults, validateHost(host))
	}
	if o.BaseURL != "" {
		faults = append(faults, ValidateURL(o.BaseURL))
	}
	return errors.Join(faults...)
}

// ValidateURL refuses a model's address that could hold a secret, because it is stored with the goal. It is not echoed either.
func ValidateURL(address string) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") || u.User != nil || u.RawQuery != "" {
		return errors.New("base_url: it must be like http://localhost:11434/v1, with no credentials or query; a key goes in PAWL_API_KEY or the provider's own variable")
	}
	return nil
}

// validateHost refuses a URL, which is stored with the goal and could hold a secret. It is not echoed either.
func validateHost(host string) error {
	if strings.ContainsAny(host, "/@?#") {
		return errors.New("allow_host: give only the host, such as git.example.com, and not a URL")
	}
	if _, err := egress.ParseHost(host); err != nil {
		return fmt.Errorf("allow_host: %w", err)
	}
	return nil
}

func finite(x float64) bool { return x >= 0 && !math.IsInf(x, 1) }
