package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/prompt"
)

func promptsCommand(s *session) *cobra.Command {
	var bundle string
	cmd := groupCommand("prompts", "Check and show the prompt libraries", "lint, manifest or render",
		lintPromptsCommand(s, &bundle), manifestCommand(s, &bundle), renderCommand(s, &bundle))
	cmd.PersistentFlags().StringVar(&bundle, "bundle", "", "a `folder` of sections to lay over the built-in ones")
	return cmd
}

func lintPromptsCommand(s *session, bundle *string) *cobra.Command {
	cmd := &cobra.Command{Use: "lint", Short: "Check every section, and the manifest", Args: cobra.NoArgs}
	cmd.RunE = action(func(context.Context, []string) error {
		libraries, err := prompt.Load(*bundle)
		if err != nil {
			return goals.Refused(err)
		}
		lines := append(libraries.Unused(), fmt.Sprintf("%d sections, no faults", len(libraries.Files())))
		fmt.Fprintln(s.out, view.Inert(strings.Join(lines, "\n")))
		return nil
	})
	return cmd
}

func manifestCommand(s *session, bundle *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "manifest [DIR]",
		Short: "Write a bundle's manifest.toml, or print the built-in one",
		Args:  cobra.MaximumNArgs(1),
	}
	cmd.RunE = action(func(_ context.Context, args []string) error {
		dir := *bundle
		if len(args) > 0 {
			dir = args[0]
		}
		opened, err := prompt.Open(dir)
		if err != nil {
			return goals.Refused(err)
		}
		text, err := opened.Manifest()
		if err != nil {
			return err
		}
		if dir == "" {
			_, err := s.out.Write(text)
			return err
		}
		file := filepath.Join(dir, prompt.ManifestFile)
		fmt.Fprintln(s.out, "Writing", file)
		return os.WriteFile(file, text, 0o644)
	})
	return cmd
}

func renderCommand(s *session, bundle *string) *cobra.Command {
	cmd := &cobra.Command{Use: "render [LIBRARY...]", Short: "Print libraries, or single sections, as a model gets them"}
	assignments := cmd.Flags().StringArray("var", nil, "a variable, as `NAME=TEXT`; the others show their names")
	cmd.RunE = action(func(_ context.Context, names []string) error {
		libraries, err := prompt.Load(*bundle)
		if err != nil {
			return goals.Refused(err)
		}
		given := prompt.Values{}
		for _, assignment := range *assignments {
			name, text, _ := strings.Cut(assignment, "=")
			given[name] = text
		}
		values, err := libraries.Samples(given)
		if err != nil {
			return goals.Mistaken(err)
		}
		if len(names) == 0 {
			names = libraries.Names()
		}
		for _, name := range names {
			messages := libraries.Render(strings.ToLower(name), values)
			if len(messages) == 0 {
				return goals.Mistaken(fmt.Errorf("%q is not one of %s, or a section of one", name, strings.Join(libraries.Names(), ", ")))
			}
			for _, m := range messages {
				fmt.Fprintf(s.out, "== %s (%s)\n%s\n\n", name, m.Role, view.Inert(m.Text))
			}
		}
		return nil
	})
	return cmd
}
