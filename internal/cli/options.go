package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// options are the flags that choose a goal's settings. Each has a variable too.
type options struct {
	flags  *pflag.FlagSet
	chosen contracts.Options
}

// addOptions gives a command the named option flags, or all of them.
func addOptions(cmd *cobra.Command, names ...string) *options {
	o := &options{flags: pflag.NewFlagSet("", pflag.ContinueOnError)}
	f, c, d := o.flags, &o.chosen, config.Defaults()
	f.StringVar(&c.Model, "model", "", "the model, as `PROVIDER/NAME`; openai-compatible/NAME works with any Chat Completions server")
	f.StringVar(&c.BaseURL, "base-url", "", "the model server's `URL`, such as http://localhost:11434/v1")
	f.StringVar(&c.Domain, "domain", "", "the domain's `id` (default: detected)")
	f.StringVar(&c.Language, "language", "", "check only the projects in this `language`")
	f.StringVar(&c.Plan, "plan", "", "the `kind` of plan: auto or single (default auto)")
	f.StringVar(&c.Sandbox, "sandbox", "", "the `kind` of sandbox: auto, bubblewrap, landlock or none (default auto)")
	f.StringArrayVar(&c.Tolerate, "tolerate", nil, "let failures that match this `pattern` stay; * matches anything")
	f.StringArrayVar(&c.AllowTestChange, "allow-test-change", nil, "let the tests that match this `pattern` be changed or removed")
	f.StringArrayVar(&c.AllowPath, "allow-path", nil, "let the protected paths that match this `glob` be changed")
	f.Func("max-turns", fmt.Sprintf("the most model calls, a `number` (default %d)", d.MaxTurns), limit(&c.MaxTurns, strconv.Atoi, "a whole number"))
	f.Func("max-tokens", fmt.Sprintf("the most tokens in and out, a `number` (default %d)", d.MaxTokens), limit(&c.MaxTokens, parseInt, "a whole number"))
	f.Func("max-cost", "the most US `dollars`, for a model whose price is in config.toml", limit(&c.MaxCost, parseFloat, "a number of dollars"))
	f.Func("timeout", fmt.Sprintf("the goal's `time` (default %s)", d.Timeout), limit(&c.Timeout, parseDuration, "a duration such as 90s"))
	f.Func("check-timeout", fmt.Sprintf("one check's or command's `time` (default %s)", d.CheckTimeout), limit(&c.CheckTimeout, parseDuration, "a duration such as 90s"))
	if len(names) == 0 {
		cmd.Flags().AddFlagSet(f)
	}
	for _, name := range names {
		cmd.Flags().AddFlag(f.Lookup(name))
	}
	return o
}

// limit refuses zero, which would be taken for "not set".
func limit[T ~int | ~int64 | ~float64](into *T, parse func(string) (T, error), kind string) func(string) error {
	return func(text string) (err error) {
		if *into, err = parse(strings.TrimSpace(text)); err == nil && *into > 0 {
			return nil
		}
		return fmt.Errorf("it must be %s, above 0", kind)
	}
}

func parseInt(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) }

func parseFloat(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

func parseDuration(text string) (contracts.Duration, error) {
	d, err := time.ParseDuration(text)
	return contracts.Duration(d), err
}

// read returns the flags, and the variables of those that were not given.
func (o *options) read() (contracts.Options, error) {
	var faults []error
	o.flags.VisitAll(func(flag *pflag.Flag) {
		variable := "PAWL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flag.Changed {
			if err := flag.Value.Set(value); err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", variable, err))
			}
		}
	})
	if len(faults) > 0 {
		return o.chosen, usage(errors.Join(faults...))
	}
	return o.chosen, usage(config.Validate(o.chosen))
}

// folder returns the real path of the folder that -C names, or else of the given one.
func (a *app) folder(otherwise string) (string, error) {
	named := cmp.Or(a.workspace, otherwise, ".")
	info, err := os.Stat(named)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", usage(fmt.Errorf("the workspace %s does not exist: name an existing folder with -C", named))
	case err != nil:
		return "", usage(fmt.Errorf("the workspace cannot be read: %w", err))
	case !info.IsDir():
		return "", usage(fmt.Errorf("the workspace %s is a file: name its folder with -C", named))
	}
	absolute, err := filepath.Abs(named)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
