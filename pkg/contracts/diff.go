package contracts

// Diff is how a candidate differs from the base.
type Diff struct {
	Changes []Change `json:"changes,omitempty"`
	// Checks are the stock checks of the projects that the candidate adds, and the Reaching checks that it calls for.
	Checks   []Check  `json:"checks,omitempty"`
	Breaches []Breach `json:"breaches,omitempty"`
	// Edits says what became of each part of the tests that is not as it was.
	Edits []TestEdit `json:"edits,omitempty"`
	// Doubts lists what looks wrong in the changed code, and no check would find.
	Doubts []Doubt `json:"doubts,omitempty"`
	// Apart lists, by check, the units that the change cannot reach. It is set only for a goal's patch.
	Apart map[string][]string `json:"apart,omitempty"`
	// Patch is the diff as text, if the goal has an adjudicator.
	Patch Digest `json:"patch,omitempty"`
}

// Change is one file that differs.
type Change struct {
	Path    string `json:"path"`
	Added   bool   `json:"added,omitempty"`
	Deleted bool   `json:"deleted,omitempty"`
	// Tests and Rules say that the change touches that Part of the tree.
	Tests bool `json:"tests,omitempty"`
	Rules bool `json:"rules,omitempty"`
	Review
}

// Review is what a domain can tell from the two versions of a file.
type Review struct {
	// Removed lists the declarations that the file no longer has, and Declared the new ones that are not a test's.
	Removed  []string `json:"removed,omitempty"`
	Declared []string `json:"declared,omitempty"`
	// Cosmetic says that the edit did no more than it takes to make a file parse and load.
	Cosmetic bool `json:"cosmetic,omitempty"`
	// Reimported says that only the file's imports differ.
	Reimported bool `json:"reimported,omitempty"`
	// SetsFields says that the file's old functions only came to set more fields of their own variables.
	// If it is a test file, its original is run on the new code with those assignments.
	SetsFields bool `json:"sets_fields,omitempty"`
	// Source says that the file is code which a check could compile or load.
	Source bool `json:"source,omitempty"`
	// Lines are those of the new version that have new or altered code, its tests aside. A comment is not code.
	Lines []int `json:"lines,omitempty"`
	// Beside are the lines of the new version that stand next to code which was only taken out.
	Beside []int `json:"beside,omitempty"`
	// Dependencies describes each one that was added, dropped or changed.
	Dependencies []string `json:"dependencies,omitempty"`
}

// Breach is a change that the domain's safety barrier forbids.
type Breach struct {
	Path   string `json:"path"`
	Detail string `json:"detail"`
	// Protected says that the path is the objection, which a waiver can lift.
	Protected bool `json:"protected,omitempty"`
	// Always vetoes a protected path in a patch that a person brings, too. Otherwise that is only noted.
	Always bool `json:"always,omitempty"`
	// Adds, if set, holds the texts that are the objection. There is none if each has only come from
	// another file of the base. They are not stored, since they may be secrets.
	Adds []string `json:"-"`
}
