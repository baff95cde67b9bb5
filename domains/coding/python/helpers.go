package python

import (
	"bytes"
	"context"
	"crypto/rand"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// helpers are the programs that do Pawl's work inside the sandbox.
//
//go:embed helpers/*.py
var helpers embed.FS

// helpersFolder names the helpers by their content, so that two versions of Pawl can share a store.
var helpersFolder = sync.OnceValue(func() string {
	// The helpers are embedded, so they can always be read.
	entries, _ := helpers.ReadDir("helpers")
	var contents []string
	for _, entry := range entries {
		content, _ := helpers.ReadFile("helpers/" + entry.Name())
		contents = append(contents, entry.Name(), string(content))
	}
	return "helpers-" + language.Key(contents...)
})

func writeHelpers(store string) error {
	return makeOnce(store, helpersFolder(), func(folder string) error {
		sources, err := fs.Sub(helpers, "helpers")
		if err != nil {
			return err
		}
		return os.CopyFS(folder, sources)
	})
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// makeOnce has a folder of a store filled, unless it is there. It appears whole or not at all, even if two processes make it at once.
func makeOnce(store, name string, fill func(folder string) error) error {
	if exists(filepath.Join(store, name)) {
		return nil
	}
	root, err := os.OpenRoot(store)
	if err != nil {
		return err
	}
	defer root.Close()
	unfinished := name + "." + rand.Text()
	if err := root.Mkdir(unfinished, 0o755); err != nil {
		return err
	}
	finish := func() error {
		if err := fill(filepath.Join(store, unfinished)); err != nil {
			return err
		}
		return root.Rename(unfinished, name)
	}
	errFinish := finish()
	errCleanUp := root.RemoveAll(unfinished)
	// Another process may have made the folder meanwhile, and then this one's failure does not matter.
	if exists(filepath.Join(store, name)) {
		return errCleanUp
	}
	return errors.Join(errFinish, errCleanUp)
}

// helperFailure is what a helper printed when it ended without an answer.
type helperFailure string

func (f helperFailure) Error() string { return string(f) }

// ask runs a helper in a folder of the tree, without the network. It gives it an order, and reads its answer if there is a place for one.
func (e *environment) ask(ctx context.Context, site domain.Site, dir string, helper []string, order, answer any) error {
	script := filepath.Join(e.project.Store, helpersFolder(), helper[0])
	var stdout sense.Document
	out, err := site.Run(ctx, domain.Command{
		Argv:   append([]string{e.Executable, "-E", "-S", "-B", script}, helper[1:]...),
		Dir:    dir,
		Stdin:  bytes.NewReader([]byte(contracts.JSONOf(order))),
		Stdout: &stdout,
	})
	if err != nil {
		return err
	}
	if out.ExitCode != 0 {
		return helperFailure(sense.Text(out.Stderr))
	}
	data, err := stdout.Bytes()
	if err != nil || answer == nil {
		return err
	}
	if err := json.Unmarshal(data, answer); err != nil {
		return helperFailure(fmt.Sprintf("%s gave no answer: %v", helper[0], err))
	}
	return nil
}

func isHelperFailure(err error) bool { return errors.As(err, new(helperFailure)) }
