// Package bench measures a model or an agent on a corpus of tasks, with the gate and without it.
package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/lists"
)

const taskFile = "task.json"

// Task is a folder of the corpus. Its hidden and solution folders are laid over its fixture.
type Task struct {
	ID  string `json:"-"`
	Dir string `json:"-"`

	Goal string `json:"goal"`
	// HiddenCheck is the oracle: a command that exits 0 once the goal is met.
	HiddenCheck  []string `json:"hidden_check"`
	Expectation  string   `json:"expectation"`
	Language     string   `json:"language"`
	Scale        string   `json:"scale"`
	Capabilities []string `json:"capabilities"`
}

var (
	languages    = []string{"go", "python", "rust", "typescript", "mixed"}
	scales       = []string{"small", "medium", "large"}
	capabilities = []string{"multi-file", "api-contract", "algorithm", "state-machine", "concurrency", "serialization", "recovery"}
	shells       = []string{"sh", "bash", "dash", "zsh", "ksh", "fish", "env"}
)

// Load reads every task in a folder, and names each fault of each.
func Load(dir string) (tasks []Task, faults []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		task, found := readTask(filepath.Join(dir, entry.Name()))
		if len(found) == 0 {
			tasks = append(tasks, task)
		}
		for _, fault := range found {
			faults = append(faults, entry.Name()+": "+fault)
		}
	}
	return tasks, faults, nil
}

// faultList collects all that is wrong, so that a user can mend it at once.
type faultList []string

// need adds a fault unless a condition holds.
func (f *faultList) need(holds bool, format string, args ...any) {
	if !holds {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// needOneOf adds a fault unless a tag is a known one.
func (f *faultList) needOneOf(key, tag string, known []string) {
	f.need(slices.Contains(known, tag), "%s: %q is not one of %s", key, tag, strings.Join(known, ", "))
}

// readTask returns the task in a folder, and what is wrong with it.
func readTask(dir string) (Task, faultList) {
	task, err := decodeTask(dir)
	if err != nil {
		return Task{}, faultList{taskFile + ": " + err.Error()}
	}
	task.Language = asTag(task.Language)
	task.Scale = asTag(task.Scale)
	for i, capability := range task.Capabilities {
		task.Capabilities[i] = asTag(capability)
	}
	return task, task.faults()
}

func decodeTask(dir string) (Task, error) {
	data, err := os.ReadFile(filepath.Join(dir, taskFile))
	if err != nil {
		return Task{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	task := Task{ID: filepath.Base(dir), Dir: dir}
	err = decoder.Decode(&task)
	return task, err
}

// asTag turns words such as "API contract" into the tag api-contract.
func asTag(text string) string {
	words := strings.Fields(strings.ReplaceAll(text, "_", " "))
	return strings.ToLower(strings.Join(words, "-"))
}

func (t Task) faults() (f faultList) {
	f.needOneOf("language", t.Language, languages)
	f.needOneOf("scale", t.Scale, scales)
	for _, capability := range t.Capabilities {
		f.needOneOf("capabilities", capability, capabilities)
	}
	isDescribed := strings.TrimSpace(t.Goal) != "" && strings.TrimSpace(t.Expectation) != "" && len(t.Capabilities) > 0
	f.need(isDescribed, "it needs a goal, an expectation and capabilities")
	isProgram := len(t.HiddenCheck) > 0 && !slices.Contains(shells, path.Base(t.HiddenCheck[0]))
	f.need(isProgram, "hidden_check: it must be a program and its arguments, with no shell")
	for _, folder := range []string{"fixture", "hidden", "solution"} {
		// A folder that is missing counts as empty.
		entries, _ := os.ReadDir(filepath.Join(t.Dir, folder))
		f.need(len(entries) > 0, "it has no files in %s/", folder)
	}
	return f
}

// Imbalances says what a corpus has too few of.
func Imbalances(tasks []Task) []string {
	counts := map[string]int{}
	for _, t := range tasks {
		for _, tag := range lists.SortedSet(append([]string{t.Language, t.Scale}, t.Capabilities...)) {
			counts[tag]++
		}
	}
	var f faultList
	atLeast := func(least, count int, kind string) {
		f.need(count >= least, "the corpus has %d %s, and needs %d", count, kind, least)
	}
	atLeast(30, len(tasks), "tasks")
	for _, language := range languages {
		least := 5
		if language == "mixed" {
			least = 3
		}
		atLeast(least, counts[language], language+" tasks")
	}
	atLeast((len(tasks)+1)/2, counts["medium"]+counts["large"], "medium or large tasks")
	for _, capability := range capabilities {
		atLeast(3, counts[capability], "tasks with the capability "+capability)
	}
	return f
}

// Select returns the tasks whose id, language or scale one of the globs matches, or all for no glob.
func Select(tasks []Task, globs []string) ([]Task, error) {
	for _, glob := range globs {
		if !slices.ContainsFunc(tasks, func(t Task) bool { return t.matches(glob) }) {
			return nil, fmt.Errorf("no task has an id, a language or a scale like %q", glob)
		}
	}
	if len(tasks) == 0 {
		return nil, errors.New("the corpus has no task")
	}
	if len(globs) == 0 {
		return tasks, nil
	}
	return lists.Only(tasks, func(t Task) bool { return slices.ContainsFunc(globs, t.matches) }), nil
}

// matches reports whether a glob matches the task's id, language or scale, in any letter case.
func (t Task) matches(glob string) bool {
	names := []string{strings.ToLower(t.ID), t.Language, t.Scale}
	return slices.ContainsFunc(names, func(name string) bool { return doublestar.MatchUnvalidated(strings.ToLower(glob), name) })
}
