package cli

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/catalog/declarative"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/policy"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

const top = "../../.."

func text(t *testing.T, name string) string {
	t.Helper()
	data, err := readText(filepath.Join(top, name))
	require.NoError(t, err)
	return string(data)
}

// manual returns the pages, by their paths from the top.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{"README.md": text(t, "README.md")}
	for name, page := range fixture.Read(t, filepath.Join(top, "docs")) {
		if path.Ext(name) == ".md" {
			pages["docs/"+name] = page
		}
	}
	return pages
}

// captures returns the first group of each match.
func captures(pattern, in string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(in, -1) {
		found = append(found, match[1])
	}
	return found
}

func blocks(language, page string) []string { return captures("(?s)```"+language+"\n(.*?)```", page) }

func TestTheManualsCommandsAreUnderstood(t *testing.T) {
	checked := 0
	for name, page := range manual(t) {
		script, err := syntax.NewParser().Parse(strings.NewReader(strings.Join(blocks("sh", page), "")), name)
		require.NoError(t, err)
		for node := range syntax.Preorder(script) {
			call, is := node.(*syntax.CallExpr)
			if !is || len(call.Args) == 0 || path.Base(call.Args[0].Lit()) != "pawl" {
				continue
			}
			var args []string
			for _, word := range call.Args[1:] {
				args = append(args, word.Lit()) // a quoted word is empty
			}
			cmd, rest, err := rootCommand(newSession(catalog.Catalog{}, "pawl")).Find(args)
			require.NoError(t, err, name)
			require.NoError(t, cmd.ParseFlags(rest), name)
			require.NoError(t, cmd.ValidateArgs(cmd.Flags().Args()), "%s: %v", name, args)
			checked++
		}
		for _, target := range captures("(?m)(?:^|`)make ([a-z-]+)", page) {
			assert.Contains(t, text(t, "Makefile"), "\n"+target+":", name)
		}
	}
	assert.Greater(t, checked, 15)
}

func TestTheManualNamesEveryCommandAndFlag(t *testing.T) {
	var all string
	for _, page := range manual(t) {
		all += page
	}
	flags := captures(`--([a-z-]+)`, all)
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			assert.True(t, slices.Contains(flags, flag.Name), "%s --%s", cmd.CommandPath(), flag.Name)
		})
		for _, sub := range cmd.Commands() {
			assert.Regexp(t, "`([a-z]+ )?"+sub.Name()+"[ `]", text(t, "docs/commands.md"))
			visit(sub)
		}
	}
	visit(rootCommand(newSession(catalog.Catalog{}, "pawl")))
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for name, page := range manual(t) {
		for _, link := range captures(`\]\(([^):]+)\)`, page) {
			file, section, _ := strings.Cut(link, "#")
			file = path.Join(path.Dir(name), file)
			if link[0] == '#' {
				file = name
			}
			if _, err := os.Stat(filepath.Join(top, file)); !assert.NoError(t, err, name) || section == "" {
				continue
			}
			var sections []string
			for _, heading := range captures(`(?m)^#+ (.*)`, text(t, file)) {
				hyphenated := strings.ReplaceAll(strings.ToLower(heading), " ", "-")
				sections = append(sections, regexp.MustCompile(`[^a-z0-9-]`).ReplaceAllString(hyphenated, ""))
			}
			assert.Contains(t, sections, section, "%s links to %s", name, link)
		}
	}
}

func TestTheManualsFilesAreRead(t *testing.T) {
	saved := func(block string) string { return filepath.Join(fixture.Dir(t, fixture.Files{"file": block}), "file") }
	operator := func(block string) error { _, err := config.ReadOperator(saved(block)); return err }
	for _, c := range []struct {
		page, language string
		read           func(string) error
	}{
		{"configuration", "toml", func(block string) error { _, err := config.ParseWorkspace("the block", []byte(block)); return err }},
		{"models", "toml", operator},
		{"sandbox", "toml", operator},
		{"tools", "toml", operator},
		{"policies", "python", func(block string) error { _, err := policy.Compile(map[string]string{"a.star": block}); return err }},
		{"writing-a-domain", "toml", func(block string) error {
			_, err := declarative.Compile(map[string]string{"domain.toml": block})
			return err
		}},
		{"bus", "yaml", func(block string) error { _, err := readGoals(saved(block)); return err }},
	} {
		found := blocks(c.language, text(t, "docs/"+c.page+".md"))
		assert.NotEmpty(t, found, c.page)
		for _, block := range found {
			assert.NoError(t, c.read(block), c.page)
		}
	}
}
