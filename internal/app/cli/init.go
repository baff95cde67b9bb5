package cli

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

//go:embed starter.toml.tmpl
var starter string

func initCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "init", Short: "Write a commented pawl.toml from what is detected", Args: cobra.NoArgs}
	cmd.RunE = action(func(ctx context.Context, _ []string) error {
		dir, err := goals.RealFolder(cmp.Or(s.user.Folder, "."))
		if err != nil {
			return err
		}
		name := filepath.Join(dir, config.WorkspaceFile)
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return goals.Refused(fmt.Errorf("%s is there already, and was left as it is", name))
		}
		// The detector refuses a workspace with nothing to check, and that is the one which most needs the file.
		found, err := detect(ctx, s, contracts.Options{})
		if err != nil && !errors.As(err, new(*contracts.Failure)) {
			return err
		}
		text, err := starterFor(found)
		if err != nil {
			return err
		}
		if err := os.WriteFile(name, text, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(s.out, "Wrote %s. Edit it, then see its effect: %s detect\n", name, s.program)
		return nil
	})
	return cmd
}

// starterFor returns a pawl.toml of comments. Each detected name is kept to one line, so that none can break out of its comment.
func starterFor(found detection) ([]byte, error) {
	line := func(text string) string { return clip.Line(text, 200) }
	command := func(words []string) string { return line(strings.Join(words, " ")) }
	page := template.Must(template.New("").Funcs(template.FuncMap{"line": line, "command": command}).Parse(starter))
	var text bytes.Buffer
	err := page.Execute(&text, found)
	return text.Bytes(), err
}
