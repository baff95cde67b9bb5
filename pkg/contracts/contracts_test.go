package contracts_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var update = flag.Bool("update", false, "write the generated docs")

func TestDocs(t *testing.T) {
	const dir = "../../docs/messages"
	table := "# Subjects\n\nGenerated from `pkg/contracts` by `make docs`. Each message is JSON.\n\n" +
		"| Subject | From | To | Schema |\n|---|---|---|---|\n"
	files := fixture.Files{}
	for _, topic := range contracts.Topics() {
		schema, err := topic.Schema()
		require.NoError(t, err)
		data, err := json.MarshalIndent(schema, "", "  ")
		require.NoError(t, err)
		files[topic.Name+".json"] = string(data) + "\n"
		table += fmt.Sprintf("| `%s` | %s | %s | [%s](%[4]s.json) |\n", topic.Subject, topic.From, topic.To, topic.Name)
	}
	files["README.md"] = table
	if *update {
		require.NoError(t, os.RemoveAll(dir))
		fixture.Write(t, dir, files)
	}
	assert.Equal(t, files, fixture.Read(t, dir), "run make docs")
}

func TestTheWrongMessageOnASubjectDoesNotCompile(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "vet", "./testdata/mismatch").CombinedOutput()
	require.Error(t, err)
	assert.Regexp(t, `mismatch.go:13:.*contracts.Cancellation`, string(out))
}
