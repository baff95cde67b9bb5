// Command custom-build is a Pawl with a tool family and a provider of its own.
package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/pawl"
	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/pkg/tool"
	"github.com/pawl-dev/pawl/providers"
	"github.com/pawl-dev/pawl/providers/wire"
	"github.com/pawl-dev/pawl/tools/files"
	"github.com/pawl-dev/pawl/tools/work"
)

func main() {
	code, err := coding.New(golang.Language())
	if err != nil {
		log.Fatal(err)
	}
	pawl.Main(pawl.Build{
		Domains:   []domain.Domain{code},
		Tools:     slices.Concat(files.Tools(), work.Tools(), proseTools()),
		Providers: append(providers.Table(), mistral),
	})
}

// A provider with a wire format of its own would set Complete to its own function.
var mistral = provider.Provider{
	Name: "mistral", Complete: wire.Chat{NoStreamOptions: true}.Complete,
	BaseURL: "https://api.mistral.ai/v1", KeyVariables: []string{"MISTRAL_API_KEY"}, DefaultModel: "mistral-large-latest",
}

type countArguments struct {
	Path string `json:"path" jsonschema:"a text file"`
}

// Footprint has the path checked before the tool runs.
func (a countArguments) Footprint() tool.Footprint { return tool.Footprint{Paths: []string{a.Path}} }

func proseTools() []tool.Tool {
	entry := tool.Entry{Name: "count_words", Description: "Count the words in a file.", Effect: tool.Reads, Risk: tool.Low}
	return []tool.Tool{tool.New(entry, func(_ context.Context, d tool.Draft, a countArguments) (tool.Result, error) {
		text, err := d.Files.ReadFile(a.Path)
		return tool.Result{Text: fmt.Sprint(len(strings.Fields(string(text))), " words"), Summary: "count the words in " + a.Path}, err
	})}
}
