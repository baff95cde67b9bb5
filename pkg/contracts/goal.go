package contracts

import (
	"encoding/json"
	"regexp"
)

// Submission is a goal as a client publishes it.
type Submission struct {
	// ID is minted by the detector when it is empty.
	ID        string    `json:"id,omitempty"`
	Goal      string    `json:"goal"`
	Workspace Workspace `json:"workspace"`
	// Accept lists shell commands that fail now and must pass afterwards.
	Accept []string `json:"accept,omitempty"`
	// Hidden holds test files that only verifiers see.
	Hidden *Snapshot `json:"hidden,omitempty"`
	// Patch is a diff to judge. With it, no other actuator runs.
	Patch Digest `json:"patch,omitempty"`
	// Sources are texts that the goal may rest on, beside its own.
	Sources []Source `json:"sources,omitempty"`
	// Input is an object that the domain gets, with the goal as its request.
	Input JSON `json:"input,omitempty"`
	// PlanFile is a Plan that the user wrote, in place of one from a model.
	PlanFile JSON `json:"plan_file,omitempty"`
	// Push names a new branch of the workspace's git URL, for a change that passes.
	Push string `json:"push,omitempty"`
	// PR has that branch proposed as a pull request on GitHub. Without Push, the branch is named for the goal.
	PR bool `json:"pr,omitempty"`
	// PRBase is the branch to merge into. By default it is the workspace's ref, if that is a branch, and otherwise the default branch.
	PRBase string `json:"pr_base,omitempty"`
	// Head is a revision of the workspace's git URL to judge against its merge base with Base. One that is not given is the default branch.
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`
	// Batch names the goals that were submitted together. Batches share the workers evenly.
	Batch string `json:"batch,omitempty"`
	// Continues is set for a goal that takes up the work of one that has ended.
	Continues *Continuation `json:"continues,omitempty"`
	Options
}

// NamesCommits reports whether the goal is to judge one revision against another.
func (s Submission) NamesCommits() bool { return s.Base != "" || s.Head != "" }

// Digest is the same for two submissions of one goal, whichever batch they came in and whatever has been committed between them.
func (s Submission) Digest() Digest {
	s.Batch = ""
	s.Workspace.Start = ""
	s.Workspace.Withheld = nil
	data, _ := json.Marshal(s) // one that JSON cannot hold is never sent
	return DigestOf(data)
}

var idPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// ValidID reports whether id may name a goal, and so a subject and a folder.
func ValidID(id string) bool { return idPattern.MatchString(id) }

// Workspace says what a goal works on.
type Workspace struct {
	// Git is a URL to clone. Ref is a branch, a tag or a commit there, and by default HEAD.
	Git string `json:"git,omitempty"`
	Ref string `json:"ref,omitempty"`
	// Commit is what the detector found at Ref.
	Commit string `json:"commit,omitempty"`
	// Snapshot is the base, already in the blob store.
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	// Path is where the client captured it. No service reads files there.
	Path string `json:"path,omitempty"`
	// Prefix is Path's place in its git repository: empty, or ending in a slash.
	Prefix string `json:"prefix,omitempty"`
	// Tag is the git tag nearest to the base. Builds that take their version from git are shown it.
	Tag string `json:"tag,omitempty"`
	// IgnoredSettings says that the client's folder has a pawl.toml which the base lacks, or has with other content.
	IgnoredSettings bool `json:"ignored_settings,omitempty"`
	// Submodules is set if the snapshot lacks some. The files of the others are part of it.
	Submodules *Submodules `json:"submodules,omitempty"`
	// Withheld is set if the snapshot lacks untracked files because they usually hold secrets.
	Withheld *Withheld `json:"withheld,omitempty"`
	// Start is a blob that says which commits the client had checked out, so that it can build a branch on them.
	Start Digest `json:"start,omitempty"`
}

// Withheld says which files a client has left out for their secrets.
type Withheld struct {
	// Files holds the first MaxWithheld of them, and Count is the number of all.
	Files []string `json:"files"`
	Count int      `json:"count"`
}

// MaxWithheld bounds that list, which a result repeats.
const MaxWithheld = 20

// WithheldOf returns what a workspace says of some files, or nil if there are none.
func WithheldOf(files []string) *Withheld {
	if len(files) == 0 {
		return nil
	}
	return &Withheld{Files: files[:min(len(files), MaxWithheld)], Count: len(files)}
}

// Submodules says which of a workspace's submodules could not be had.
type Submodules struct {
	// Missing holds the folders of up to MaxMissingSubmodules of them.
	Missing []string `json:"missing"`
}

// MaxMissingSubmodules bounds that list, which a result repeats.
const MaxMissingSubmodules = 20

// MissingSubmodules returns the folders of the submodules that the snapshot has no files of.
func (w Workspace) MissingSubmodules() []string {
	if w.Submodules == nil {
		return nil
	}
	return w.Submodules.Missing
}

// Options are the settings that one goal may choose. A zero value leaves the
// choice to the workspace and the operator.
type Options struct {
	Domain          string   `json:"domain,omitempty"`
	Language        string   `json:"language,omitempty"`
	Model           string   `json:"model,omitempty"`
	BaseURL         string   `json:"base_url,omitempty"`
	Plan            string   `json:"plan,omitempty"`
	Sandbox         string   `json:"sandbox,omitempty"`
	Tolerate        []string `json:"tolerate,omitempty"`
	AllowTestChange []string `json:"allow_test_change,omitempty"`
	AllowPath       []string `json:"allow_path,omitempty"`
	// Target holds patterns over the base's failures. Those that match must go, and the others are tolerated.
	Target []string `json:"target,omitempty"`
	// AllowHost lists more hosts that a fetch and an outside agent may call. On a bus, only the operator may add one.
	AllowHost []string `json:"allow_host,omitempty"`
	Bundle    string   `json:"bundle,omitempty"`
	// Config is the path of a pawl.toml that takes the place of the base's. On a bus, only the operator may set it.
	Config string `json:"config,omitempty"`
	// Fresh measures a patch anew, even where an earlier one's evidence would serve.
	Fresh bool `json:"fresh,omitempty"`
	// Shards splits each run of the tests that can be split into that many, for several verifiers.
	Shards int `json:"shards,omitempty"`

	// Review holds the first plan until a person has approved it.
	Review bool `json:"review,omitempty"`
	// Ask has a stuck step wait for a person before it ends.
	Ask    bool       `json:"ask,omitempty"`
	Replan ReplanMode `json:"replan,omitempty"`

	PlanModel       string   `json:"plan_model,omitempty"`
	EscalateModel   string   `json:"escalate_model,omitempty"`
	AdjudicateModel string   `json:"adjudicate_model,omitempty"`
	FallbackModels  []string `json:"fallback_model,omitempty"`
	// TextTools takes a reply that is nothing but a tool call in text for that call.
	TextTools bool `json:"text_tools,omitempty"`
	// Temperature is left to the server unless it is set.
	Temperature *float64 `json:"temperature,omitempty"`
	// Effort is how hard a model that can think is asked to. It is one of Efforts, or empty for the model's default.
	Effort string `json:"effort,omitempty"`
	// MaxOutputTokens bounds one reply, with its thinking. Zero stands for the model's own limit.
	MaxOutputTokens int64 `json:"max_output_tokens,omitempty"`
	// ContextTokens is the size at which a conversation is compacted, even if the server would take more.
	ContextTokens int64 `json:"context_tokens,omitempty"`

	Agent     string   `json:"agent,omitempty"`
	AgentEnv  []string `json:"agent_env,omitempty"`
	AgentPath []string `json:"agent_path,omitempty"`

	// Approve is the digest of an Approval that the user gives.
	Approve string `json:"approve,omitempty"`
	// FaultTime bounds each FaultTrial. Zero stands for one run of the suite, and at least MinFaultTime.
	FaultTime Duration `json:"fault_time,omitempty"`

	// Off lists the keys of the switches, such as review, that are turned off even where a lower setting turns them on.
	Off []string `json:"off,omitempty"`
	Limits
}

// Efforts returns the values of Options.Effort, from the least to the most. The first turns thinking off.
func Efforts() []string { return []string{"none", "low", "medium", "high", "xhigh", "max"} }

// NoModel is the model that keeps a key in the environment from choosing one.
const NoModel = "none"

// Limits are a goal's budgets. MaxCost is in US dollars.
type Limits struct {
	MaxTurns        int      `json:"max_turns,omitempty"`
	MaxTokens       int64    `json:"max_tokens,omitempty"`
	MaxCost         float64  `json:"max_cost,omitempty"`
	Timeout         Duration `json:"timeout,omitempty"`
	CheckTimeout    Duration `json:"check_timeout,omitempty"`
	MaxRounds       int      `json:"max_rounds,omitempty"`
	AgentTimeout    Duration `json:"agent_timeout,omitempty"`
	StallTimeout    Duration `json:"stall_timeout,omitempty"`
	ApprovalTimeout Duration `json:"approval_timeout,omitempty"`
	MaxBranches     int      `json:"max_branches,omitempty"`
	MaxParallel     int      `json:"max_parallel,omitempty"`
	MaxReplans      int      `json:"max_replans,omitempty"`
}

// Cancellation asks the planner to end a goal.
type Cancellation struct {
	Goal string `json:"goal"`
}
