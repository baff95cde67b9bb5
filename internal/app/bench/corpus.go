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
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	for _, entry := range entries {
		if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		task := Task{ID: entry.Name(), Dir: filepath.Join(dir, entry.Name())}
		found := task.read()
		if len(found) == 0 {
			tasks = append(tasks, task)
		}
		for _, fault := range found {
			faults = append(faults, task.ID+": "+fault)
		}
	}
	return tasks, faults, err
}

type faults []string

func (f *faults) need(holds bool, format string, args ...any) {
	if !holds {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

func (t *Task) read() (f faults) {
	data, err := os.ReadFile(filepath.Join(t.Dir, taskFile))
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(t)
	}
	f.need(err == nil, "%s: %v", taskFile, err)
	if err != nil {
		return f
	}
	tag := func(key string, value *string, known []string) {
		*value = strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(*value, "_", " ")), "-"))
		f.need(slices.Contains(known, *value), "%s: %q is not one of %s", key, *value, strings.Join(known, ", "))
	}
	tag("language", &t.Language, languages)
	tag("scale", &t.Scale, scales)
	for i := range t.Capabilities {
		tag("capabilities", &t.Capabilities[i], capabilities)
	}
	f.need(strings.TrimSpace(t.Goal) != "" && strings.TrimSpace(t.Expectation) != "" && len(t.Capabilities) > 0, "it needs a goal, an expectation and capabilities")
	f.need(len(t.HiddenCheck) > 0 && !slices.Contains(shells, path.Base(t.HiddenCheck[0])), "hidden_check: it must be a program and its arguments, with no shell")
	for _, folder := range []string{"fixture", "hidden", "solution"} {
		entries, _ := os.ReadDir(filepath.Join(t.Dir, folder)) // one that is missing is empty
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
	var f faults
	atLeast := func(least, count int, kind string) {
		f.need(count >= least, "the corpus has %d %s, and needs %d", count, kind, least)
	}
	atLeast(30, len(tasks), "tasks")
	for _, language := range languages {
		atLeast(map[bool]int{true: 3, false: 5}[language == "mixed"], counts[language], language+" tasks")
	}
	atLeast((len(tasks)+1)/2, counts["medium"]+counts["large"], "medium or large tasks")
	for _, capability := range capabilities {
		atLeast(3, counts[capability], "tasks with the capability "+capability)
	}
	return f
}

// Select returns the tasks whose id, language or scale one of the globs matches, or all for no glob.
func Select(tasks []Task, globs []string) ([]Task, error) {
	matches := func(glob string, t Task) bool {
		return slices.ContainsFunc([]string{strings.ToLower(t.ID), t.Language, t.Scale}, func(name string) bool { return doublestar.MatchUnvalidated(strings.ToLower(glob), name) })
	}
	for _, glob := range globs {
		if !slices.ContainsFunc(tasks, func(t Task) bool { return matches(glob, t) }) {
			return nil, fmt.Errorf("no task has an id, a language or a scale like %q", glob)
		}
	}
	if len(tasks) == 0 {
		return nil, errors.New("the corpus has no task")
	}
	return lists.Without(tasks, func(t Task) bool {
		return len(globs) > 0 && !slices.ContainsFunc(globs, func(glob string) bool { return matches(glob, t) })
	}), nil
}
