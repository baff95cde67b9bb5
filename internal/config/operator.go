package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/pawl-dev/pawl/internal/policy"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Operator is what the person who runs Pawl has set. It is trusted.
type Operator struct {
	Options contracts.Options
	// Prices is keyed by PROVIDER/NAME.
	Prices map[string]contracts.Price
	// BaseURLs is keyed by provider.
	BaseURLs map[string]string
	Grants   Grants
	MCP      []MCPServer
	Remotes  Remotes
	// Retention is how long pawl ledger gc keeps a goal after its end. Zero is unset.
	Retention contracts.Duration
	// CacheSize is the number of bytes that the cache is kept within. Zero is unset.
	CacheSize int64
	// Policies holds the text of each one, by its file's name.
	Policies map[string]string
}

// Names reports whether the operator has chosen a provider, or its address, for anything.
func (o Operator) Names(provider, address string) bool {
	models := append([]string{o.Options.Model, o.Options.PlanModel, o.Options.EscalateModel, o.Options.AdjudicateModel}, o.Options.FallbackModels...)
	return o.BaseURLs[provider] != "" || o.Options.BaseURL == address ||
		slices.ContainsFunc(models, func(model string) bool { return strings.EqualFold(providerOf(model), provider) })
}

// Remotes holds patterns of the git URLs that a goal from the bus may name.
type Remotes struct {
	Clone []string `toml:"allow_git"`
	Push  []string `toml:"allow_push"`
}

// Validate returns an error that names each pattern that is wrong.
func (r Remotes) Validate() (err error) {
	for key, patterns := range map[string][]string{"allow_git": r.Clone, "allow_push": r.Push} {
		for i, pattern := range patterns {
			if _, fault := git.CleanPattern(pattern); fault != nil {
				err = errors.Join(err, fmt.Errorf("%s: pattern %d: %w", key, i+1, fault))
			}
		}
	}
	return err
}

// Grants is what the operator lets into the sandbox on this machine.
type Grants struct {
	// Path holds folders of programs.
	Path []string `toml:"path"`
	// Checks is for every command, so the workspace's code sees it. Setup is only for downloads.
	Checks Grant `toml:"checks"`
	Setup  Grant `toml:"setup"`
	// SetupCode is for the downloads that must run the base's or a package's code.
	SetupCode Grant `toml:"setup_code"`
}

// Grant names variables to pass on, and files or folders that may be read.
type Grant struct {
	Env  []string `toml:"env"`
	Read []string `toml:"read"`
}

type operatorKeys struct {
	shared
	Remotes
	Retention       *string              `toml:"retention"`
	CacheSize       string               `toml:"cache_size"`
	Model           string               `toml:"model"`
	BaseURL         string               `toml:"base_url"`
	Plan            string               `toml:"plan"`
	Sandbox         string               `toml:"sandbox"`
	AllowTestChange []string             `toml:"allow_test_change"`
	AllowPath       []string             `toml:"allow_path"`
	AllowHost       []string             `toml:"allow_host"`
	Bundle          string               `toml:"bundle"`
	Config          string               `toml:"config"`
	PlanModel       string               `toml:"plan_model"`
	EscalateModel   string               `toml:"escalate_model"`
	AdjudicateModel string               `toml:"adjudicate_model"`
	FallbackModels  []string             `toml:"fallback_model"`
	TextTools       bool                 `toml:"text_tools"`
	Temperature     *float64             `toml:"temperature"`
	ContextTokens   *int64               `toml:"context_tokens"`
	Agent           string               `toml:"agent"`
	AgentEnv        []string             `toml:"agent_env"`
	AgentPath       []string             `toml:"agent_path"`
	MaxRounds       *int                 `toml:"max_rounds"`
	AgentTimeout    *string              `toml:"agent_timeout"`
	StallTimeout    *string              `toml:"stall_timeout"`
	ApprovalTimeout *string              `toml:"approval_timeout"`
	Review          bool                 `toml:"review"`
	Ask             bool                 `toml:"ask"`
	Replan          string               `toml:"replan"`
	MaxBranches     *int                 `toml:"max_branches"`
	MaxParallel     *int                 `toml:"max_parallel"`
	MaxReplans      *int                 `toml:"max_replans"`
	BaseURLs        map[string]string    `toml:"base_urls"`
	MCP             []MCPServer          `toml:"mcp"`
	Prices          map[string]priceKeys `toml:"prices"`
	Grants          Grants               `toml:"grant"`
}

type priceKeys struct {
	Input      *float64 `toml:"input"`
	Output     *float64 `toml:"output"`
	CacheRead  float64  `toml:"cache_read"`
	CacheWrite float64  `toml:"cache_write"`
}

func (k operatorKeys) options() (contracts.Options, error) {
	o, err := k.shared.options()
	o.Model = k.Model
	o.BaseURL = k.BaseURL
	o.Plan = k.Plan
	o.Sandbox = k.Sandbox
	o.Bundle = k.Bundle
	o.Config = k.Config
	o.AllowHost = k.AllowHost
	o.AllowTestChange = k.AllowTestChange
	o.AllowPath = k.AllowPath
	o.PlanModel = k.PlanModel
	o.EscalateModel = k.EscalateModel
	o.AdjudicateModel = k.AdjudicateModel
	o.FallbackModels = k.FallbackModels
	o.TextTools = k.TextTools
	o.Temperature = k.Temperature
	o.Agent = k.Agent
	o.AgentEnv = k.AgentEnv
	o.AgentPath = k.AgentPath
	o.Review = k.Review
	o.Ask = k.Ask
	o.Replan = contracts.ReplanMode(k.Replan)
	err = errors.Join(err,
		limit("max_branches", k.MaxBranches, &o.MaxBranches), limit("max_parallel", k.MaxParallel, &o.MaxParallel), limit("max_replans", k.MaxReplans, &o.MaxReplans),
		limit("context_tokens", k.ContextTokens, &o.ContextTokens), limit("max_rounds", k.MaxRounds, &o.MaxRounds),
		duration("agent_timeout", k.AgentTimeout, &o.AgentTimeout), duration("stall_timeout", k.StallTimeout, &o.StallTimeout),
		duration("approval_timeout", k.ApprovalTimeout, &o.ApprovalTimeout),
	)
	return o, err
}

// ReadOperator reads the operator's file and the policies beside it, none of which need exist.
func ReadOperator(path string) (Operator, error) {
	if path == "" {
		return Operator{}, nil
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Operator{}, err
	}
	keys, err := Decode[operatorKeys](data)
	o, invalid := keys.options()
	prices := map[string]contracts.Price{}
	for model, p := range keys.Prices {
		prices[model] = contracts.Price{Input: *cmp.Or(p.Input, new(-1.0)), Output: *cmp.Or(p.Output, new(-1.0)), CacheRead: p.CacheRead, CacheWrite: p.CacheWrite}
		if price := prices[model]; !finite(price.Input) || !finite(price.Output) || !finite(price.CacheRead) || !finite(price.CacheWrite) {
			invalid = fmt.Errorf("prices: %q needs an input and an output price of 0 or more", model)
		}
	}
	for _, name := range slices.Concat(keys.Grants.Path, keys.Grants.Checks.Read, keys.Grants.Setup.Read, keys.Grants.SetupCode.Read) {
		if !filepath.IsAbs(name) {
			invalid = fmt.Errorf("grant: %q is not an absolute path", name)
		}
	}
	operator := Operator{Options: o, Prices: prices, BaseURLs: keys.BaseURLs, Grants: keys.Grants, MCP: keys.MCP, Remotes: keys.Remotes}
	errRetention := duration("retention", keys.Retention, &operator.Retention)
	errSize := cacheSize(keys.CacheSize, &operator.CacheSize)
	err = errors.Join(err, invalid, Validate(o), validateServers(keys.MCP), keys.Validate(), errRetention, errSize)
	if err != nil {
		return Operator{}, fmt.Errorf("%s: %w", path, err)
	}
	operator.Policies, err = policy.Read(filepath.Join(filepath.Dir(path), "policies"))
	return operator, err
}

func cacheSize(written string, into *int64) error {
	if written == "" {
		return nil
	}
	// A size with no unit is in bytes, and so most likely a mistake.
	const smallest = 1 << 20
	size, err := humanize.ParseBytes(written)
	if err != nil || size < smallest || size > math.MaxInt64 {
		return errors.New(`cache_size: it must be a size of at least 1MiB, such as "20GiB"`)
	}
	*into = int64(size)
	return nil
}
