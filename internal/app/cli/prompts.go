package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/prompt"
)

func (a *app) promptsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "prompts", Short: "Check and show the prompt libraries", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("say what to do: lint, manifest or render") },
	}
	bundle := cmd.PersistentFlags().String("bundle", "", "a `folder` of sections to lay over the built-in ones")
	lint := &cobra.Command{Use: "lint", Short: "Check every section, and the manifest", Args: cobra.NoArgs}
	lint.RunE = action(func(context.Context, []string) error {
		libraries, err := prompt.Load(*bundle)
		if err == nil {
			fmt.Fprintln(a.out, view.Inert(strings.Join(append(libraries.Unused(), fmt.Sprintf("%d sections, no faults", len(libraries.Files()))), "\n")))
		}
		return coded(exitRefused, err)
	})
	manifest := &cobra.Command{Use: "manifest [DIR]", Short: "Write a bundle's manifest.toml, or print the built-in one", Args: cobra.MaximumNArgs(1)}
	manifest.RunE = action(func(_ context.Context, args []string) error { return a.manifest(append(args, *bundle)[0]) })
	render := &cobra.Command{Use: "render [LIBRARY...]", Short: "Print libraries, or single sections, as a model gets them"}
	given := render.Flags().StringArray("var", nil, "a variable, as `NAME=TEXT`; the others show their names")
	render.RunE = action(func(_ context.Context, names []string) error { return a.render(*bundle, names, *given) })
	cmd.AddCommand(lint, manifest, render)
	return cmd
}

func (a *app) manifest(dir string) error {
	bundle, err := prompt.Open(dir)
	if err != nil {
		return coded(exitRefused, err)
	}
	text, err := bundle.Manifest()
	if err != nil || dir == "" {
		fmt.Fprintf(a.out, "%s", text)
		return err
	}
	fmt.Fprintln(a.out, "Writing", filepath.Join(dir, prompt.ManifestFile))
	return os.WriteFile(filepath.Join(dir, prompt.ManifestFile), text, 0o644)
}

func (a *app) render(bundle string, names, assignments []string) error {
	libraries, err := prompt.Load(bundle)
	if err != nil {
		return coded(exitRefused, err)
	}
	given := prompt.Values{}
	for _, assignment := range assignments {
		name, text, _ := strings.Cut(assignment, "=")
		given[name] = text
	}
	values, err := libraries.Samples(given)
	if err != nil {
		return usage(err)
	}
	if len(names) == 0 {
		names = libraries.Names()
	}
	for _, name := range names {
		messages := libraries.Render(strings.ToLower(name), values)
		if len(messages) == 0 {
			return usage(fmt.Errorf("%q is not one of %s, or a section of one", name, strings.Join(libraries.Names(), ", ")))
		}
		for _, m := range messages {
			fmt.Fprintf(a.out, "== %s (%s)\n%s\n\n", name, m.Role, view.Inert(m.Text))
		}
	}
	return nil
}
