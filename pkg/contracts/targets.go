package contracts

// ToolChooseTargets is the only tool of the call in which a model says which of the base's failures a goal is about.
const ToolChooseTargets = "choose_targets"

// Targets says which of the base's failures a goal must remove. The others are tolerated.
// They are settled before any work, and stay the same to the goal's end.
type Targets struct {
	// Patterns are as Options.Tolerate takes them. With none, the goal is about no failure of the base.
	Patterns []string `json:"patterns"`
	By       Chooser  `json:"by"`
}

// Chooser says who settled a goal's Targets.
type Chooser string

// The choosers.
const (
	ChosenByUser  Chooser = "user"
	ChosenByModel Chooser = "model"
	// ChosenByDefault makes every failure a target, because the model gave no valid answer.
	ChosenByDefault Chooser = "default"
)

// A goal's targets travel with its result and with every Case, so a model's answer is bounded.
const (
	MaxTargets     = 200
	MaxTargetBytes = 500
)
