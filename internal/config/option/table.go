package option

import (
	"time"

	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

type duration = contracts.Duration

// Table has a row for each option, in the order in which they are shown.
var Table = []Option{
	{
		Name:        "domain",
		Help:        "the domain's `id` (default: detected)",
		More:        "See [Domains](domains.md).",
		Group:       Checks,
		Value:       text{at: func(o *Options) *string { return &o.Domain }},
		Client:      MayChoose,
		InWorkspace: true,
	},
	{
		Name:        "language",
		Help:        "check only the projects in this `language`",
		More:        "In a workspace with no project, it starts one.",
		Group:       Checks,
		Value:       text{at: func(o *Options) *string { return &o.Language }},
		Client:      MayChoose,
		InWorkspace: true,
	},
	{
		Name:   "config",
		Help:   "a `file` to use as the workspace's pawl.toml, in place of the base's",
		More:   "See [pawl.toml](configuration.md#pawltoml).",
		Group:  Checks,
		Value:  text{at: func(o *Options) *string { return &o.Config }, isPath: true},
		Client: OperatorOnly,
	},
	{
		Name:        "tolerate",
		Help:        "let failures that match this `pattern` stay; * matches anything",
		More:        "See [The gate](gate.md#measuring).",
		Group:       Checks,
		Value:       list{at: func(o *Options) *[]string { return &o.Tolerate }},
		Client:      MayChoose,
		InWorkspace: true,
	},
	{
		Name:        "fresh",
		Help:        "judge a patch without the evidence that earlier ones left in the past hour",
		More:        "See [Reuse](architecture.md#reuse).",
		Group:       Checks,
		Value:       toggle{at: func(o *Options) *bool { return &o.Fresh }},
		Client:      MayTighten,
		InWorkspace: true,
		Only:        Judging,
	},
	{
		// The bound is as many requests as a goal may have outstanding.
		Name:        "shards",
		Help:        "split the tests into this `number` of runs, which several verifiers can share (default 1)",
		More:        "They are split by package, file or test program: see [Sizing and scaling](operations.md#sizing-and-scaling).",
		Group:       Checks,
		Value:       number[int]{at: func(o *Options) *int { return &o.Shards }, most: 16},
		Client:      MayChoose,
		InWorkspace: true,
	},
	{
		Name:   "approve",
		Help:   "accept exactly the changes to tests that this `digest` covers, as a result's approval gives it",
		More:   "See [Approving changes to tests](commands.md#approving-changes-to-tests).",
		Group:  Access,
		Value:  text{at: func(o *Options) *string { return &o.Approve }, valid: ValidApproval, ignoresCase: true},
		Client: MayChoose,
	},
	{
		Name:   "allow-test-change",
		Help:   "let the tests that match this `pattern` be changed or removed",
		More:   "See [Vetoes](gate.md#vetoes).",
		Group:  Access,
		Value:  list{at: func(o *Options) *[]string { return &o.AllowTestChange }},
		Client: MayChoose,
	},
	{
		Name:   "allow-path",
		Help:   "let the protected paths that match this `glob` be changed",
		Group:  Access,
		Value:  list{at: func(o *Options) *[]string { return &o.AllowPath }, valid: validGlob},
		Client: MayChoose,
	},
	{
		Name:   "allow-host",
		Help:   "let downloads and an outside agent call this `host`, beside the registries and the agent's provider",
		More:   "See [Allowed hosts](sandbox.md#allowed-hosts).",
		Group:  Access,
		Value:  list{at: func(o *Options) *[]string { return &o.AllowHost }, valid: validHost, hasCommas: true},
		Client: OperatorOnly,
	},
	{
		Name:  "sandbox",
		Help:  "the `kind` of sandbox: auto, bubblewrap, landlock or none",
		More:  "See [Sandbox](sandbox.md).",
		Group: Access,
		Value: text{
			at:       func(o *Options) *string { return &o.Sandbox },
			standard: string(sandbox.Auto),
			choices:  sandboxKinds(),
		},
		Client: OperatorOnly,
	},
	{
		Name: "model",
		Help: "the model, as `PROVIDER/NAME`; openai-compatible/NAME works with any Chat Completions server (default: " +
			"by the first key that is set; none for no model)",
		More:   "See [Models](models.md).",
		Group:  Models,
		Value:  text{at: func(o *Options) *string { return &o.Model }},
		Client: MayChoose,
		Only:   Working,
	},
	{
		Name:   "base-url",
		Help:   "the model server's `URL`, such as http://localhost:11434/v1",
		Group:  Models,
		Value:  text{at: func(o *Options) *string { return &o.BaseURL }, valid: ValidURL},
		Client: OperatorOnly,
	},
	{
		Name:   "plan-model",
		Help:   "a `model` that makes the plan, or for one step suggests an approach",
		Group:  Models,
		Value:  text{at: func(o *Options) *string { return &o.PlanModel }},
		Client: MayChoose,
		Only:   Working,
	},
	{
		Name:   "escalate-model",
		Help:   "a stronger `model` that takes over when the first is stuck",
		Group:  Models,
		Value:  text{at: func(o *Options) *string { return &o.EscalateModel }},
		Client: MayChoose,
		Only:   Working,
	},
	{
		Name:   "adjudicate-model",
		Help:   "a `model` that may veto a change which passes the checks",
		More:   "On a bus, a goal cannot replace the operator's, or add to its fallbacks.",
		Group:  Models,
		Value:  text{at: func(o *Options) *string { return &o.AdjudicateModel }},
		Client: MayChoose,
	},
	{
		Name:   "fallback-model",
		Help:   "a `model` to try when another fails; repeat it for a chain",
		Group:  Models,
		Value:  list{at: func(o *Options) *[]string { return &o.FallbackModels }, isOrdered: true},
		Client: MayChoose,
	},
	{
		Name:   "text-tools",
		Help:   "take a reply that is only a JSON tool call for that call, as small models need",
		Group:  Models,
		Value:  toggle{at: func(o *Options) *bool { return &o.TextTools }},
		Client: MayChoose,
	},
	{
		Name:   "temperature",
		Help:   "the acting model's sampling temperature, a `number` from 0 to 2 (default: the server's)",
		Group:  Models,
		Value:  temperature{},
		Client: MayChoose,
		Only:   Working,
	},
	{
		Name:   "context-tokens",
		Help:   "compact the acting model's conversation past this `number` of tokens (default: when the server refuses it)",
		Group:  Models,
		Value:  number[int64]{at: func(o *Options) *int64 { return &o.ContextTokens }},
		Client: MayChoose,
		Only:   Working,
	},
	{
		Name:   "bundle",
		Help:   "a `folder` of prompt sections to lay over the built-in ones",
		More:   "See [Prompts](prompts.md).",
		Group:  Models,
		Value:  text{at: func(o *Options) *string { return &o.Bundle }, isPath: true},
		Client: OperatorOnly,
	},
	{
		Name: "agent",
		Help: "a shell `command` to run in the draft in place of a model; its prompt is on standard input and in " +
			"$PAWL_PROMPT_FILE",
		More:   "See [Outside agents](agents.md).",
		Group:  Agents,
		Value:  text{at: func(o *Options) *string { return &o.Agent }, valid: validCommand},
		Client: OperatorOnly,
		Only:   Working,
	},
	{
		Name:   "agent-env",
		Help:   "give the agent the variable of this `name`",
		Group:  Agents,
		Value:  list{at: func(o *Options) *[]string { return &o.AgentEnv }, valid: validVariable},
		Client: OperatorOnly,
		Only:   Working,
	},
	{
		Name:   "agent-path",
		Help:   "let the agent read this `path`",
		Group:  Agents,
		Value:  list{at: func(o *Options) *[]string { return &o.AgentPath }, isPath: true},
		Client: OperatorOnly,
		Only:   Working,
	},
	{
		Name:   "max-rounds",
		Help:   "the most runs of an outside agent, a `number`",
		Group:  Agents,
		Value:  number[int]{at: func(o *Options) *int { return &o.MaxRounds }, standard: 5},
		Client: MayTighten,
		Only:   Working,
	},
	{
		Name:  "agent-timeout",
		Help:  "one such run's `time`",
		Group: Agents,
		Value: number[duration]{
			at:       func(o *Options) *duration { return &o.AgentTimeout },
			standard: duration(30 * time.Minute),
		},
		Client: MayTighten,
		Only:   Working,
	},
	{
		Name:  "plan",
		Help:  "the `kind` of plan: auto, single or graph",
		More:  "See [Plans](plans.md).",
		Group: Plans,
		Value: text{
			at:       func(o *Options) *string { return &o.Plan },
			standard: "auto",
			choices:  []string{"auto", "single", "graph"},
		},
		Client: MayChoose,
		Only:   Working,
	},
	{
		Name:   "review",
		Help:   "show the interpretation and the plan, and wait for approval",
		Group:  Plans,
		Value:  toggle{at: func(o *Options) *bool { return &o.Review }},
		Client: MayTighten,
		Only:   Working,
	},
	{
		Name:   "ask",
		Help:   "wait for a person before a stuck step ends the goal",
		Group:  Plans,
		Value:  toggle{at: func(o *Options) *bool { return &o.Ask }},
		Client: MayChoose,
		Only:   Working,
	},
	{
		Name: "replan",
		Help: "the `mode` of changes to a plan: automatic, confirm or suggest (default: the domain's, which this can " +
			"only tighten)",
		More:  "Where several settings give one, the strictest holds.",
		Group: Plans,
		Value: text{
			at:      func(o *Options) *string { return (*string)(&o.Replan) },
			choices: []string{"automatic", "confirm", "suggest"},
			combine: stricterMode,
		},
		Client: MayChoose,
		Only:   Working,
	},
	{
		Name:   "max-branches",
		Help:   "the most branches that a stuck step opens, a `number`; 1 for none",
		Group:  Plans,
		Value:  number[int]{at: func(o *Options) *int { return &o.MaxBranches }, standard: 3, most: 8},
		Client: MayTighten,
		Only:   Working,
	},
	{
		Name:   "max-parallel",
		Help:   "the most agent steps at once, a `number`",
		Group:  Plans,
		Value:  number[int]{at: func(o *Options) *int { return &o.MaxParallel }, standard: 4, most: 8},
		Client: MayTighten,
		Only:   Working,
	},
	{
		Name:   "max-replans",
		Help:   "the most patches that the model is asked for, a `number`",
		Group:  Plans,
		Value:  number[int]{at: func(o *Options) *int { return &o.MaxReplans }, standard: 10},
		Client: MayTighten,
		Only:   Working,
	},
	{
		// The bound is the longest transcript whose references fit in one message.
		Name:        "max-turns",
		Help:        "the most model calls, a `number`",
		Group:       Limits,
		Value:       number[int]{at: func(o *Options) *int { return &o.MaxTurns }, standard: 60, most: 2000},
		Client:      MayTighten,
		InWorkspace: true,
		Only:        Working,
	},
	{
		Name:        "max-tokens",
		Help:        "the most tokens in and out, a `number`",
		More:        "The last reply can overshoot it.",
		Group:       Limits,
		Value:       number[int64]{at: func(o *Options) *int64 { return &o.MaxTokens }, standard: 2_000_000},
		Client:      MayTighten,
		InWorkspace: true,
	},
	{
		Name:        "max-cost",
		Help:        "the most US `dollars`, for a model whose price is in config.toml",
		More:        "It is refused for a model whose price is unknown.",
		Group:       Limits,
		Value:       number[float64]{at: func(o *Options) *float64 { return &o.MaxCost }},
		Client:      MayTighten,
		InWorkspace: true,
	},
	{
		Name:        "timeout",
		Help:        "the goal's `time`",
		More:        "The clock stops while the machine sleeps or Pawl is stopped, and for a local goal while nothing runs it.",
		Group:       Limits,
		Value:       number[duration]{at: func(o *Options) *duration { return &o.Timeout }, standard: duration(time.Hour)},
		Client:      MayTighten,
		InWorkspace: true,
	},
	{
		Name:  "check-timeout",
		Help:  "one check's or command's `time`",
		Group: Limits,
		Value: number[duration]{
			at:       func(o *Options) *duration { return &o.CheckTimeout },
			standard: duration(10 * time.Minute),
		},
		Client:      MayTighten,
		InWorkspace: true,
	},
	{
		Name:        "fault-time",
		Help:        "the `time` for each trial of planted faults (default: one run of the suite, and at least 30s)",
		More:        "A change to tests that is not shown to be harmless within it needs approval.",
		Group:       Limits,
		Value:       number[duration]{at: func(o *Options) *duration { return &o.FaultTime }},
		Client:      MayTighten,
		InWorkspace: true,
	},
	{
		Name:  "stall-timeout",
		Help:  "the `time` that a model's reply may make no progress",
		Group: Limits,
		Value: number[duration]{
			at:       func(o *Options) *duration { return &o.StallTimeout },
			standard: duration(5 * time.Minute),
		},
		Client: MayTighten,
	},
	{
		Name:  "approval-timeout",
		Help:  "the `time` after which a question counts as rejected",
		Group: Limits,
		Value: number[duration]{
			at:       func(o *Options) *duration { return &o.ApprovalTimeout },
			standard: duration(24 * time.Hour),
		},
		Client: MayTighten,
	},
}

func sandboxKinds() (names []string) {
	for _, kind := range sandbox.Kinds() {
		names = append(names, string(kind))
	}
	return names
}

func stricterMode(a, b string) string {
	return string(contracts.ReplanMode(a).And(contracts.ReplanMode(b)))
}
