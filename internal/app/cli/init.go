package cli

import (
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

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

//go:embed starter.toml.tmpl
var starter string

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init", Short: "Write a commented pawl.toml from what is detected", Args: cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			dir, err := a.folder("")
			if err != nil {
				return err
			}
			name := filepath.Join(dir, config.WorkspaceFile)
			if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
				return coded(exitRefused, fmt.Errorf("%s is there already, and was left as it is", name))
			}
			// A workspace with nothing to check is the one that most needs the file.
			found, err := a.detect(ctx, contracts.Options{})
			if err != nil && !errors.As(err, new(*contracts.Failure)) {
				return err
			}
			var text strings.Builder
			line := func(words ...string) string { return clip.Line(strings.Join(words, " "), 200) }
			page := template.New("").Funcs(template.FuncMap{"line": line, "command": func(words []string) string { return line(words...) }})
			if err := template.Must(page.Parse(starter)).Execute(&text, found); err != nil {
				return err
			}
			if err := os.WriteFile(name, []byte(text.String()), 0o644); err != nil {
				return err
			}
			fmt.Fprintf(a.out, "Wrote %s. Edit it, then see its effect: %s detect\n", name, a.program)
			return nil
		}),
	}
}
