// Package prompt holds the words that Pawl says to a model: libraries of typed
// sections. A goal's spec keeps its own copy, so it reads the same to its end.
package prompt

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// The libraries. The sections of Notice are used one at a time.
const (
	Bootstrap  = "bootstrap"
	Plan       = "plan"
	Explore    = "explore"
	Correct    = "correct"
	Adjudicate = "adjudicate"
	Summarize  = "summarize"
	Agent      = "agent"
	Notice     = "notice"
	// World follows the brief at each of the planning stages, which have libraries of their own names.
	World = "world"
)

var (
	// Every library has the common variables, and then its own.
	commonVariables   = []string{"domain_id", "goal", "checks", "rejections", "waivers", "guidance", "layout", "sources", "input"}
	planningVariables = []string{"instructions", "objectives", "capabilities", "executors"}
	variables         = map[string][]string{
		Bootstrap: nil, Agent: nil, Plan: nil, Explore: {"findings", "directions"},
		Correct:    {"rejected", "kept", "findings", "directions", "tried"},
		Adjudicate: {"text"}, Summarize: {"text"}, Notice: {"text", "reply"},
		string(contracts.StageInterpret): planningVariables, string(contracts.StagePlan): planningVariables, string(contracts.StageAssess): planningVariables, string(contracts.StageReplan): planningVariables,
		World: {"now", "later", "interpretation", "world", "cause", "reach"},
	}
	// A workspace or a model has a hand in these, so no bundle can leave them undelimited.
	untrusted = map[string]bool{
		"sources": true, "later": true, "interpretation": true, "world": true, "cause": true,
		"guidance": true, "layout": true, "findings": true, "directions": true, "rejected": true, "kept": true, "tried": true, "text": true,
	}
)

// Values holds variables by name.
type Values map[string]string

// Libraries is a set of sections that have passed the lint, in order.
type Libraries struct{ sections []section }

// Parse reads sections by their file names, and returns an error that names every fault.
func Parse(files map[string]string) (Libraries, error) {
	var l Libraries
	var faults []error
	owners := map[string]string{}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		s, err := parseSection(file, files[file])
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", file, err))
			continue
		}
		for _, fault := range s.faults() {
			faults = append(faults, fmt.Errorf("%s: %s", file, fault))
		}
		if owner, taken := owners[s.ID]; taken {
			faults = append(faults, fmt.Errorf("%s: duplicate id %s, which %s has too", file, s.ID, owner))
		}
		owners[s.ID] = file
		l.sections = append(l.sections, s)
	}
	return l, errors.Join(faults...)
}

// Files returns what Parse reads.
func (l Libraries) Files() map[string]string {
	files := map[string]string{}
	for _, s := range l.sections {
		files[s.file] = s.text
	}
	return files
}

// Names returns the names of the libraries.
func (l Libraries) Names() (names []string) {
	for _, s := range l.sections {
		names = append(names, s.library())
	}
	return lists.SortedSet(names)
}

// Unused describes the libraries that Pawl never renders.
func (l Libraries) Unused() (notes []string) {
	for _, name := range l.Names() {
		if _, used := variables[name]; !used {
			notes = append(notes, fmt.Sprintf("The bundle's library %s is not used: Pawl's are %s.", name, strings.Join(slices.Sorted(maps.Keys(variables)), ", ")))
		}
	}
	return notes
}

// Samples returns each variable's name as its value, but for those that are given.
func (l Libraries) Samples(given Values) (Values, error) {
	values := Values{}
	for _, s := range l.sections {
		for name := range s.Vars {
			values[name] = "{" + name + "}"
		}
	}
	for name, value := range given {
		if _, declared := values[name]; !declared {
			return nil, fmt.Errorf("%q is not a variable: use one of %s", name, strings.Join(slices.Sorted(maps.Keys(values)), ", "))
		}
		values[name] = value
	}
	return values, nil
}

// Render returns a library or one section, with neighbours of the same role in one message.
func (l Libraries) Render(name string, values Values) (messages []contracts.Message) {
	for _, s := range l.sections {
		if s.ID != name && s.library() != name {
			continue
		}
		switch text, last := s.render(values), len(messages)-1; {
		case text == "":
		case last >= 0 && messages[last].Role == s.Role:
			messages[last].Text += "\n\n" + text
		default:
			messages = append(messages, contracts.Message{Role: s.Role, Text: text})
		}
	}
	return messages
}

// over returns lower with l's sections in place of those with the same ids, and beside the rest.
func (l Libraries) over(lower Libraries) Libraries {
	merged := slices.Clone(lower.sections)
	for _, s := range l.sections {
		if i := slices.IndexFunc(merged, func(old section) bool { return old.ID == s.ID }); i >= 0 {
			s.file = merged[i].file
			merged[i] = s
			continue
		}
		// The id keeps it apart from a stock file of the same name.
		s.file = path.Join(s.library(), path.Base(s.file), path.Base(s.ID))
		merged = append(merged, s)
	}
	slices.SortFunc(merged, func(a, b section) int { return cmp.Compare(a.file, b.file) })
	return Libraries{merged}
}
