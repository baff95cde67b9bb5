package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

type searchArguments struct {
	Query string `json:"query" jsonschema:"a few words on what the tool should do"`
}

const mostFound = 5

// search ranks the tools by how many of the query's words they have, and names those that it does not show.
func search(_ context.Context, d tool.Draft, a searchArguments) (tool.Result, error) {
	score := func(t contracts.ToolSpec) int { return relevance(t, a.Query) }
	hidden := lists.Without(d.Spec.Tools, func(t contracts.ToolSpec) bool { return t.Core })
	slices.SortStableFunc(hidden, func(a, b contracts.ToolSpec) int { return cmp.Compare(score(b), score(a)) })
	var text strings.Builder
	var others []string
	for i, t := range hidden {
		if i >= mostFound || score(t) == 0 {
			others = append(others, t.Name)
			continue
		}
		// The schema came from JSON, so encoding it cannot fail.
		schema, _ := json.Marshal(t.Schema)
		fmt.Fprintf(&text, "%s: %s\nArguments: %s\n\n", t.Name, t.Description, schema)
	}
	fmt.Fprintf(&text, "Call a tool through %s. The others are: %s", contracts.ToolUse, cmp.Or(strings.Join(others, ", "), "none"))
	return tool.Result{Text: text.String(), Summary: "look for a tool: " + a.Query}, nil
}

// relevance gives two points for each time that a word of the query is in a tool's name, and one if it is in its description.
func relevance(t contracts.ToolSpec, query string) int {
	name := strings.ToLower(t.Name)
	description := strings.ToLower(t.Description)
	points := 0
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		// A plural finds its singular, and the shortest words say nothing.
		word = strings.TrimSuffix(word, "s")
		if len(word) <= 2 {
			continue
		}
		points += 2 * strings.Count(name, word)
		if strings.Contains(description, word) {
			points++
		}
	}
	return points
}

type outputArguments struct {
	ID     string `json:"id"`
	Offset int    `json:"offset,omitempty" jsonschema:"the first byte to show"`
}

func readOutput(ctx context.Context, d tool.Draft, a outputArguments) (tool.Result, error) {
	text, err := d.Output(ctx, a.ID)
	from := min(max(a.Offset, 0), len(text))
	to := min(from+shownOfCommand, len(text))
	shown := fmt.Sprintf("%s\n[bytes %d to %d of %d]", text[from:to], from, to, len(text))
	return tool.Result{Text: shown, Summary: "read stored output"}, err
}

type askArguments struct {
	Question string `json:"question"`
}

func ask(_ context.Context, _ tool.Draft, a askArguments) (tool.Result, error) {
	if strings.TrimSpace(a.Question) == "" {
		return tool.Result{}, errors.New("the question is empty")
	}
	return tool.Result{Text: a.Question, Summary: "ask the user", Ask: true}, nil
}
