package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/tool"
)

const serverTimeout = 2 * time.Minute

type object = map[string]any

// session is a server with one file open.
type session struct {
	*jsonrpc2.Conn
	draft    tool.Draft
	document object
	// published carries the file's diagnostics, each time that the server has new ones.
	published chan []diagnostic
}

func fileURI(name string) string { return (&url.URL{Scheme: "file", Path: name}).String() }

// withSession starts a server in the sandbox for one question. Its caches last, so the next start is quicker.
func withSession(ctx context.Context, d tool.Draft, server domain.Server, name, text string, ask func(context.Context, *session) error) error {
	ours, theirs := net.Pipe()
	running, stop := context.WithCancel(ctx)
	var out domain.Output
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer theirs.Close()
		// However the server ends, the question is left without an answer.
		out, _ = d.Run(running, domain.Command{Argv: server.Argv, ReadOnly: server.ReadOnly, Stdin: theirs, Stdout: theirs, Timeout: serverTimeout})
	}()
	s := &session{draft: d, document: object{"uri": fileURI(path.Join(d.Root, name))}, published: make(chan []diagnostic, 16)}
	handler := jsonrpc2.HandlerWithError(s.handle)
	s.Conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(ours, jsonrpc2.VSCodeObjectCodec{}), handler, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	err := s.open(ctx, projectOf(d, name), server.Language, text)
	if err == nil {
		err = ask(ctx, s)
	}
	stop()
	_ = s.Close() // the server may have closed it first
	<-ended
	if err != nil && !errors.As(err, new(*jsonrpc2.Error)) {
		return fmt.Errorf("%s gave no answer (%w): %s", path.Base(server.Argv[0]), err, clip.Line(out.Stderr, 500))
	}
	return err
}

// projectOf returns the innermost project that holds a file.
func projectOf(d tool.Draft, name string) (dir string) {
	for _, check := range d.Spec.Checks {
		if strings.HasPrefix(name, check.Dir+"/") && len(check.Dir) > len(dir) {
			dir = check.Dir
		}
	}
	return path.Join(d.Root, dir)
}

func (s *session) open(ctx context.Context, root, language, text string) error {
	err := s.Call(ctx, "initialize", object{
		"processId": nil, "rootUri": fileURI(root), "workspaceFolders": []object{{"uri": fileURI(root), "name": "draft"}},
		"capabilities": object{"textDocument": object{"publishDiagnostics": object{}, "hover": object{"contentFormat": []string{"plaintext"}}}},
	}, nil)
	if err != nil {
		return err
	}
	return errors.Join(
		s.Notify(ctx, "initialized", object{}),
		s.Notify(ctx, "textDocument/didOpen", object{"textDocument": object{"uri": s.document["uri"], "languageId": language, "version": 1, "text": text}}),
	)
}

// handle answers each of the server's own requests with null, and so applies no edit.
func (s *session) handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var news struct {
		URI         string
		Diagnostics []diagnostic
	}
	if request.Method == "textDocument/publishDiagnostics" && request.Params != nil && json.Unmarshal(*request.Params, &news) == nil &&
		s.inDraft(news.URI) == s.inDraft(s.document["uri"].(string)) {
		select {
		case s.published <- news.Diagnostics:
		default: // nobody is asking
		}
	}
	return nil, nil
}

// inDraft returns a path that is relative if it is in the draft.
func (s *session) inDraft(uri string) string {
	name, _ := url.PathUnescape(strings.TrimPrefix(uri, "file://")) // a broken one names nothing
	return strings.TrimPrefix(name, s.draft.Root+"/")
}
