// Package prompt holds the words that Pawl says to a model.
//
// A section is a Markdown file whose front matter declares its id, its role and its variables, each with a bound on its size.
// A library is the sections whose ids start with its name, in the order of their files' names. A bundle is a folder of libraries.
// The stock bundle is built in. A domain's sections go over it, and an operator's bundle over both.
//
// A goal's spec keeps its own copy of the sections, so that its prompts stay the same to its end. A Speaker renders them:
//
//	speaker, err := prompt.NewSpeaker(spec, blobs)
//	messages := speaker.Render(prompt.Summarize, prompt.Values{"text": history})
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
	Targets    = "targets"
	// World follows the brief at each of the planning stages, which have libraries of their own names.
	World = "world"
)

var (
	// commonVariables are given to every library.
	commonVariables = []string{
		"domain_id", "goal", "checks", "rejections", "waivers", "guidance", "layout", "commands", "sources", "input",
	}
	planningVariables = []string{"instructions", "objectives", "capabilities", "executors", "reading"}
)

// variables holds each library that Pawl renders, with the variables that it is given beside the common ones.
var variables = map[string][]string{
	Bootstrap:  nil,
	Agent:      nil,
	Plan:       nil,
	Explore:    {"findings", "directions"},
	Correct:    {"rejected", "kept", "findings", "directions", "tried"},
	Adjudicate: {"text"},
	Summarize:  {"text"},
	Targets:    {"findings"},
	Notice:     {"text", "reply"},
	World:      {"now", "later", "interpretation", "world", "cause", "reach"},

	string(contracts.StageInterpret): planningVariables,
	string(contracts.StagePlan):      planningVariables,
	string(contracts.StageAssess):    planningVariables,
	string(contracts.StageReplan):    planningVariables,
}

// untrusted holds the variables that a workspace or a model has a hand in. Their values are always delimited, whatever a bundle says.
var untrusted = map[string]bool{
	"sources": true, "commands": true, "later": true, "interpretation": true, "world": true, "cause": true,
	"guidance": true, "layout": true, "findings": true, "directions": true, "rejected": true, "kept": true, "tried": true, "text": true,
}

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
			known := strings.Join(slices.Sorted(maps.Keys(variables)), ", ")
			notes = append(notes, fmt.Sprintf("The bundle's library %s is not used: Pawl's are %s.", name, known))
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
		text := s.render(values)
		if text == "" {
			continue
		}
		last := len(messages) - 1
		if last >= 0 && messages[last].Role == s.Role {
			messages[last].Text += "\n\n" + text
		} else {
			messages = append(messages, contracts.Message{Role: s.Role, Text: text})
		}
	}
	return messages
}

// has reports whether there is a library or a section of that name.
func (l Libraries) has(name string) bool {
	return slices.ContainsFunc(l.sections, func(s section) bool { return s.ID == name || s.library() == name })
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
