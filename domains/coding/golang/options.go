package golang

import (
	"encoding/json"
	"fmt"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// options is what a check needs beside its command. It travels in the check's
// Settings, so it is fixed from the base and no candidate can edit it.
type options struct {
	Variant variant `json:"variant,omitzero"`
	// Folders, if set, narrows the check to the packages in them and to those that import these.
	Folders []string `json:"folders,omitempty"`
	// Rules says which of a linter's findings the project rejects.
	Rules []rule `json:"rules,omitempty"`
	// OtherTags lists the other sets of build tags that the project's CI tests with.
	OtherTags [][]string `json:"other_tags,omitempty"`
	// Pacing holds the flags by which the project limits how many packages and tests run at once.
	Pacing []string `json:"pacing,omitempty"`
	// Omitted is what the check is known to leave out before it runs.
	Omitted []contracts.Omission `json:"omitted,omitempty"`
}

func (o options) encode() string {
	text, _ := json.Marshal(o) // It is plain data.
	if string(text) == "{}" {
		return ""
	}
	return string(text)
}

func optionsOf(check contracts.Check) (o options, err error) {
	if check.Settings == "" {
		return o, nil
	}
	if err := json.Unmarshal([]byte(check.Settings), &o); err != nil {
		return o, fmt.Errorf("the settings of %s cannot be read: %w. Run the goal again", check.ID, err)
	}
	return o, nil
}
