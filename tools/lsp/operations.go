package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/pawl-dev/pawl/pkg/clip"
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
	"definition": func(s *session, ctx context.Context, at position) (string, error) {
		return s.locations(ctx, "textDocument/definition", object{"textDocument": s.document, "position": at})
	},
	"references": func(s *session, ctx context.Context, at position) (string, error) {
		return s.locations(ctx, "textDocument/references", object{"textDocument": s.document, "position": at, "context": object{"includeDeclaration": true}})
	},
	"hover": (*session).hover, "diagnostics": (*session).diagnostics,
}

// asList wraps an answer that the protocol allows to be one thing or a list.
func asList(answer json.RawMessage) []byte {
	if strings.HasPrefix(string(answer), "{") || strings.HasPrefix(string(answer), `"`) {
		return []byte("[" + string(answer) + "]")
	}
	return answer
}

func (s *session) locations(ctx context.Context, method string, parameters object) (text string, err error) {
	const most = 200
	var answer json.RawMessage
	var found []location
	err = s.Call(ctx, method, parameters, &answer)
	if err == nil {
		err = json.Unmarshal(asList(answer), &found)
	}
	for _, l := range found[:min(len(found), most)] {
		name := s.inDraft(l.URI)
		line := l.Range.Start.Line
		text += fmt.Sprintf("%s:%d", name, line+1)
		content, _ := s.draft.Files.ReadFile(name) // one outside the draft is only named
		if lines := strings.Split(string(content), "\n"); content != nil && 0 <= line && line < len(lines) {
			text += ": " + clip.Line(lines[line], 200)
		}
		text += "\n"
	}
	if len(found) > most {
		text += fmt.Sprintf("[and %d more]", len(found)-most)
	}
	return text, err
}

func (s *session) hover(ctx context.Context, at position) (text string, err error) {
	var answer struct{ Contents json.RawMessage }
	err = s.Call(ctx, "textDocument/hover", object{"textDocument": s.document, "position": at}, &answer)
	var parts []any
	_ = json.Unmarshal(asList(answer.Contents), &parts) // there may be nothing to say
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
	for text := ""; ; {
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
