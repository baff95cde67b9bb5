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
	f := o.flags
	c := &o.chosen
	d := config.Defaults()
	f.StringVar(&c.Model, "model", "", "the model, as `PROVIDER/NAME`; openai-compatible/NAME works with any Chat Completions server (default: by the first key that is set; none for no model)")
	f.StringVar(&c.PlanModel, "plan-model", "", "a `model` that makes the plan, or for one step suggests an approach")
	f.StringVar(&c.EscalateModel, "escalate-model", "", "a stronger `model` that takes over when the first is stuck")
	f.StringVar(&c.AdjudicateModel, "adjudicate-model", "", "a `model` that may veto a change which passes the checks")
	f.StringArrayVar(&c.FallbackModels, "fallback-model", nil, "a `model` to try when another fails; repeat it for a chain")
	f.BoolVar(&c.TextTools, "text-tools", false, "take a reply that is only a JSON tool call for that call, as small models need")
	f.Func("temperature", "the acting model's sampling temperature, a `number` (default: the server's)", func(text string) error {
		temperature, err := parseFloat(text)
		c.Temperature = &temperature
		return err
	})
	f.Func("context-tokens", "compact the acting model's conversation past this `number` of tokens (default: when the server refuses it)", limit(&c.ContextTokens, parseInt, "a whole number"))
	f.Func("bundle", "a `folder` of prompt sections to lay over the built-in ones", func(name string) (err error) {
		c.Bundle, err = filepath.Abs(name)
		return err
	})
	f.Func("config", "a `file` to use as the workspace's pawl.toml, in place of the base's", func(name string) (err error) {
		c.Config, err = filepath.Abs(name)
		return err
	})
	f.StringVar(&c.Agent, "agent", "", "a shell `command` to run in the draft in place of a model; its prompt is on standard input and in $PAWL_PROMPT_FILE")
	f.StringArrayVar(&c.AgentEnv, "agent-env", nil, "give the agent the variable of this `name`")
	f.Func("agent-path", "let the agent read this `path`", func(name string) error {
		name, err := filepath.Abs(name)
		c.AgentPath = append(c.AgentPath, name)
		return err
	})
	f.StringVar(&c.BaseURL, "base-url", "", "the model server's `URL`, such as http://localhost:11434/v1")
	f.StringVar(&c.Domain, "domain", "", "the domain's `id` (default: detected)")
	f.StringVar(&c.Language, "language", "", "check only the projects in this `language`")
	f.StringVar(&c.Plan, "plan", "", "the `kind` of plan: auto, single or graph (default auto)")
	f.BoolVar(&c.Review, "review", false, "show the interpretation and the plan, and wait for approval")
	f.BoolVar(&c.Ask, "ask", false, "wait for a person before a stuck step ends the goal")
	f.StringVar((*string)(&c.Replan), "replan", "", "the `mode` of changes to a plan: automatic, confirm or suggest (default: the domain's, which this can only tighten)")
	f.StringVar(&c.Sandbox, "sandbox", "", "the `kind` of sandbox: auto, bubblewrap, landlock or none (default auto)")
	f.StringArrayVar(&c.Tolerate, "tolerate", nil, "let failures that match this `pattern` stay; * matches anything")
	f.StringArrayVar(&c.AllowTestChange, "allow-test-change", nil, "let the tests that match this `pattern` be changed or removed")
	f.StringArrayVar(&c.AllowPath, "allow-path", nil, "let the protected paths that match this `glob` be changed")
	f.StringSliceVar(&c.AllowHost, "allow-host", nil, "let downloads and an outside agent call this `host`, beside the registries and the agent's provider")
	f.BoolVar(&c.Fresh, "fresh", false, "judge a patch without the evidence that earlier ones left in the past hour")
	f.Func("shards", "split the tests into this `number` of runs, which several verifiers can share (default 1)", limit(&c.Shards, strconv.Atoi, "a whole number"))
	f.Func("max-turns", fmt.Sprintf("the most model calls, a `number` (default %d)", d.MaxTurns), limit(&c.MaxTurns, strconv.Atoi, "a whole number"))
	f.Func("max-tokens", fmt.Sprintf("the most tokens in and out, a `number` (default %d)", d.MaxTokens), limit(&c.MaxTokens, parseInt, "a whole number"))
	f.Func("max-cost", "the most US `dollars`, for a model whose price is in config.toml", limit(&c.MaxCost, parseFloat, "a number of dollars"))
	f.Func("timeout", fmt.Sprintf("the goal's `time` (default %s)", d.Timeout), limit(&c.Timeout, parseDuration, "a duration such as 90s"))
	f.Func("check-timeout", fmt.Sprintf("one check's or command's `time` (default %s)", d.CheckTimeout), limit(&c.CheckTimeout, parseDuration, "a duration such as 90s"))
	f.Func("max-rounds", fmt.Sprintf("the most runs of an outside agent, a `number` (default %d)", d.MaxRounds), limit(&c.MaxRounds, strconv.Atoi, "a whole number"))
	f.Func("agent-timeout", fmt.Sprintf("one such run's `time` (default %s)", d.AgentTimeout), limit(&c.AgentTimeout, parseDuration, "a duration such as 90s"))
	f.Func("stall-timeout", fmt.Sprintf("the `time` that a model's reply may make no progress (default %s)", d.StallTimeout), limit(&c.StallTimeout, parseDuration, "a duration such as 90s"))
	f.Func("approval-timeout", fmt.Sprintf("the `time` after which a question counts as rejected (default %s)", d.ApprovalTimeout), limit(&c.ApprovalTimeout, parseDuration, "a duration such as 90s"))
	f.Func("max-branches", fmt.Sprintf("the most branches that a stuck step opens, a `number`; 1 for none (default %d)", d.MaxBranches), limit(&c.MaxBranches, strconv.Atoi, "a whole number"))
	f.Func("max-parallel", fmt.Sprintf("the most agent steps at once, a `number` (default %d)", d.MaxParallel), limit(&c.MaxParallel, strconv.Atoi, "a whole number"))
	f.Func("max-replans", fmt.Sprintf("the most patches that the model is asked for, a `number` (default %d)", d.MaxReplans), limit(&c.MaxReplans, strconv.Atoi, "a whole number"))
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
		*into, err = parse(strings.TrimSpace(text))
		if err == nil && *into > 0 {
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

// byKey lets a provider's key choose the model, where no setting names a model or an agent, and says so.
func (a *app) byKey(chosen *contracts.Options, operator contracts.Options) {
	model, variable := a.catalog.ModelByKey()
	// An address with no model is for a server that Pawl cannot guess, and no key should go there.
	if all := config.Over(*chosen, operator); all.Model+all.Agent+all.BaseURL == "" && model != "" {
		chosen.Model = model
		fmt.Fprintf(a.err, "Using %s, because %s is set. Choose another with --model, or --model none.\n", model, variable)
	}
}

// folder returns the real path of the folder that -C names, or else of the given one.
func (a *app) folder(otherwise string) (string, error) {
	return realFolder(cmp.Or(a.workspace, otherwise, "."))
}

func realFolder(named string) (string, error) {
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
