package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// byKey lets a provider's key choose the model, where no setting names a model or an agent, and says so.
func (a *app) byKey(chosen *contracts.Options, operator contracts.Options) {
	model, variable := a.catalog.ModelByKey()
	// An address with no model is for a server that Pawl cannot guess, and no key should go there.
	if all := option.Over(*chosen, operator); all.Model+all.Agent+all.BaseURL == "" && model != "" {
		chosen.Model = model
		fmt.Fprintf(a.err, "Using %s, because %s is set. Choose another with --model, or --model none.\n", model, variable)
	}
}

// folder returns the real path of the folder that -C names, or else of the given one.
func (a *app) folder(otherwise string) (string, error) {
	return realFolder(cmp.Or(a.workspace, otherwise, "."))
}

func realFolder(named string) (string, error) {
	info, err := os.Stat(named)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", usage(fmt.Errorf("the workspace %s does not exist: name an existing folder with -C", named))
	case err != nil:
		return "", usage(fmt.Errorf("the workspace cannot be read: %w", err))
	case !info.IsDir():
		return "", usage(fmt.Errorf("the workspace %s is a file: name its folder with -C", named))
	}
	absolute, err := filepath.Abs(named)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
