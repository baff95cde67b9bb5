package config

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/policy"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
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
	models := []string{o.Options.Model, o.Options.PlanModel, o.Options.EscalateModel, o.Options.AdjudicateModel}
	models = append(models, o.Options.FallbackModels...)
	isOfProvider := func(model string) bool { return strings.EqualFold(option.ProviderOf(model), provider) }
	return o.BaseURLs[provider] != "" || o.Options.BaseURL == address || slices.ContainsFunc(models, isOfProvider)
}

// Remotes holds patterns of the git URLs that a goal from the bus may name.
type Remotes struct {
	Clone []string
	Push  []string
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

// operatorKeys holds the keys of config.toml, beside those of the options.
type operatorKeys struct {
	AllowGit  []string             `toml:"allow_git"`
	AllowPush []string             `toml:"allow_push"`
	Retention *string              `toml:"retention"`
	CacheSize string               `toml:"cache_size"`
	BaseURLs  map[string]string    `toml:"base_urls"`
	MCP       []MCPServer          `toml:"mcp"`
	Prices    map[string]priceKeys `toml:"prices"`
	Grants    Grants               `toml:"grant"`
}

type priceKeys struct {
	Input      *float64 `toml:"input"`
	Output     *float64 `toml:"output"`
	CacheRead  float64  `toml:"cache_read"`
	CacheWrite float64  `toml:"cache_write"`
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
	operator, err := parseOperator(data)
	if err != nil {
		return Operator{}, fmt.Errorf("%s: %w", path, err)
	}
	operator.Policies, err = policy.Read(filepath.Join(filepath.Dir(path), "policies"))
	return operator, err
}

// parseOperator returns an error that names each setting that is wrong.
func parseOperator(data []byte) (Operator, error) {
	keys, options, badOptions := decodeWithOptions[operatorKeys](data, option.Table)
	prices, badPrices := readPrices(keys.Prices)
	retention, badRetention := readRetention(keys.Retention)
	cacheSize, badSize := readCacheSize(keys.CacheSize)
	operator := Operator{
		Options:   options,
		Prices:    prices,
		BaseURLs:  keys.BaseURLs,
		Grants:    keys.Grants,
		MCP:       keys.MCP,
		Remotes:   Remotes{Clone: keys.AllowGit, Push: keys.AllowPush},
		Retention: retention,
		CacheSize: cacheSize,
	}
	return operator, errors.Join(
		badOptions, badPrices, badRetention, badSize,
		keys.Grants.validate(), validateServers(keys.MCP), operator.Remotes.Validate(),
	)
}

func readPrices(written map[string]priceKeys) (map[string]contracts.Price, error) {
	isPrice := func(dollars *float64) bool { return dollars != nil && *dollars >= 0 && !math.IsInf(*dollars, 1) }
	prices := map[string]contracts.Price{}
	for model, p := range written {
		if !lists.All([]*float64{p.Input, p.Output, &p.CacheRead, &p.CacheWrite}, isPrice) {
			return nil, fmt.Errorf("prices: %q needs an input and an output price of 0 or more", model)
		}
		prices[model] = contracts.Price{Input: *p.Input, Output: *p.Output, CacheRead: p.CacheRead, CacheWrite: p.CacheWrite}
	}
	return prices, nil
}

func (g Grants) validate() error {
	for _, name := range slices.Concat(g.Path, g.Checks.Read, g.Setup.Read, g.SetupCode.Read) {
		if !filepath.IsAbs(name) {
			return fmt.Errorf("grant: %q is not an absolute path", name)
		}
	}
	return nil
}

func readRetention(written *string) (retention contracts.Duration, err error) {
	if written == nil {
		return 0, nil
	}
	if err := retention.UnmarshalText([]byte(*written)); err != nil {
		return 0, fmt.Errorf("retention: %w", err)
	}
	if retention <= 0 {
		return 0, errors.New("retention: it must be more than 0")
	}
	return retention, nil
}

func readCacheSize(written string) (int64, error) {
	if written == "" {
		return 0, nil
	}
	// A size with no unit is in bytes, and so most likely a mistake.
	const smallest = 1 << 20
	size, err := humanize.ParseBytes(written)
	if err != nil || size < smallest || size > math.MaxInt64 {
		return 0, errors.New(`cache_size: it must be a size of at least 1MiB, such as "20GiB"`)
	}
	return int64(size), nil
}
