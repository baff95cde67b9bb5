package cli

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/catalog"
)

// sentencesIn returns the strings in a folder's source that are made of words, each with its place.
func sentencesIn(t *testing.T, folder string) map[string]string {
	t.Helper()
	sentences := map[string]string{}
	files := token.NewFileSet()
	err := filepath.WalkDir(filepath.Join(top, folder), func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, name, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			literal, isLiteral := node.(*ast.BasicLit)
			if !isLiteral || literal.Kind != token.STRING || !strings.Contains(literal.Value, " ") {
				continue
			}
			sentences[files.Position(literal.Pos()).String()], _ = strconv.Unquote(literal.Value)
		}
		return nil
	})
	require.NoError(t, err)
	return sentences
}

var (
	// A flag follows the name of its command, or stands alone in its sentence.
	advisedFlag = regexp.MustCompile(`(?:\bpawl ([a-z]+)[^.\n]*? )?--([a-z][a-z-]+)`)
	gitCommand  = regexp.MustCompile(`\bgit( [a-z-]+)+`)
)

// The services and the providers write the details of endings. The one command that can act on such advice is pawl continue.
func TestNoAdviceNamesAFlagThatItsCommandLacks(t *testing.T) {
	root := rootCommand(newSession(catalog.Catalog{}, "pawl"))
	checked := 0
	for _, folder := range []string{"services/planner", "services/scorer", "services/toolexec", "providers", "internal/app/view"} {
		for place, sentence := range sentencesIn(t, folder) {
			for _, match := range advisedFlag.FindAllStringSubmatch(gitCommand.ReplaceAllString(sentence, ""), -1) {
				cmd, _, err := root.Find([]string{cmp.Or(match[1], "continue")})
				require.NoError(t, err, place)
				assert.NotNil(t, cmd.Flags().Lookup(match[2]), "%s: %s has no --%s", place, cmd.Name(), match[2])
				checked++
			}
		}
	}
	assert.Greater(t, checked, 20)
}
