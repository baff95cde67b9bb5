package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/lists"
)

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type location struct {
	URI   string
	Range struct{ Start position }
}

type diagnostic struct {
	Range   struct{ Start position }
	Message string
}

var operations = map[string]func(*session, context.Context, position) (string, error){
	"definition":  (*session).definition,
	"references":  (*session).references,
	"hover":       (*session).hover,
	"diagnostics": (*session).diagnostics,
}

func (s *session) definition(ctx context.Context, at position) (string, error) {
	return s.locations(ctx, "textDocument/definition", object{"textDocument": s.document, "position": at})
}

func (s *session) references(ctx context.Context, at position) (string, error) {
	parameters := object{"textDocument": s.document, "position": at, "context": object{"includeDeclaration": true}}
	return s.locations(ctx, "textDocument/references", parameters)
}

// asList wraps an answer that the protocol allows to be one thing or a list.
func asList(answer json.RawMessage) []byte {
	if strings.HasPrefix(string(answer), "{") || strings.HasPrefix(string(answer), `"`) {
		return []byte("[" + string(answer) + "]")
	}
	return answer
}

// locations asks a question whose answer is places in files, and lists them.
func (s *session) locations(ctx context.Context, method string, parameters object) (string, error) {
	const most = 200
	var answer json.RawMessage
	if err := s.Call(ctx, method, parameters, &answer); err != nil {
		return "", err
	}
	var found []location
	if err := json.Unmarshal(asList(answer), &found); err != nil {
		return "", err
	}
	var text strings.Builder
	for _, l := range lists.First(found, most) {
		fmt.Fprintln(&text, s.describe(l))
	}
	if len(found) > most {
		fmt.Fprintf(&text, "[and %d more]", len(found)-most)
	}
	return text.String(), nil
}

// describe names a location, and quotes its line if it is in the draft.
func (s *session) describe(l location) string {
	name := s.inDraft(l.URI)
	line := l.Range.Start.Line
	place := fmt.Sprintf("%s:%d", name, line+1)
	content, _ := s.draft.Files.ReadFile(name)
	lines := strings.Split(string(content), "\n")
	if content == nil || line < 0 || line >= len(lines) {
		return place
	}
	return place + ": " + clip.Line(lines[line], 200)
}

func (s *session) hover(ctx context.Context, at position) (text string, err error) {
	var answer struct{ Contents json.RawMessage }
	err = s.Call(ctx, "textDocument/hover", object{"textDocument": s.document, "position": at}, &answer)
	var parts []any
	// The server may have nothing to say, and then there are no contents.
	_ = json.Unmarshal(asList(answer.Contents), &parts)
	for _, part := range parts {
		if marked, isMarked := part.(object); isMarked {
			part = marked["value"]
		}
		text += fmt.Sprintln(part)
	}
	return text, err
}

// diagnostics waits until the server has been quiet for a while, because it publishes in stages.
func (s *session) diagnostics(ctx context.Context, _ position) (string, error) {
	const settling = 2 * time.Second
	var quiet <-chan time.Time
	text := ""
	for {
		select {
		case latest := <-s.published:
			text = ""
			quiet = time.After(settling)
			for _, d := range latest {
				text += fmt.Sprintf("line %d: %s\n", d.Range.Start.Line+1, d.Message)
			}
		case <-quiet:
			return text, nil
		case <-s.DisconnectNotify():
			return "", jsonrpc2.ErrClosed
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
