package contracts

// FileLines is some lines of one file, counted from 1 and in order.
type FileLines struct {
	Path  string `json:"path"`
	Lines []int  `json:"lines"`
}

// CoveredFile is what a sensor saw of the lines that Scope.Cover names in one file.
type CoveredFile struct {
	Path string `json:"path"`
	// Executable are those of the lines that can run at all, and Run those that passing tests ran.
	Executable []int `json:"executable,omitempty"`
	Run        []int `json:"run,omitempty"`
}

// Coverage says how much of a change the passing tests ran.
type Coverage struct {
	// Changed counts the changed lines that can run, and Run those that did.
	Changed int `json:"changed"`
	Run     int `json:"run"`
	// Missed lists the others. It is never null.
	Missed []FileLines `json:"missed"`
}
