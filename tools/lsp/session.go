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
func withSession(ctx context.Context, d tool.Draft, server domain.Server, name, text string, ask question) error {
	ours, theirs := net.Pipe()
	command := domain.Command{Argv: server.Argv, ReadOnly: server.ReadOnly, Stdin: theirs, Stdout: theirs, Timeout: serverTimeout}
	running, stop := context.WithCancel(ctx)
	var out domain.Output
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer theirs.Close()
		// However the server ends, the question is left without an answer, and that is what is reported.
		out, _ = d.Run(running, command)
	}()

	s := newSession(ctx, d, name, ours)
	err := s.open(ctx, projectOf(d, name), server.Language, text)
	if err == nil {
		err = ask(ctx, s)
	}
	stop()
	// The server may have closed the connection first.
	_ = s.Close()
	<-ended

	_, isServersOwn := errors.AsType[*jsonrpc2.Error](err)
	if err != nil && !isServersOwn {
		return fmt.Errorf("%s gave no answer (%w): %s", path.Base(server.Argv[0]), err, clip.Line(out.Stderr, 500))
	}
	return err
}

// question is what is done with a session once its file is open.
type question func(context.Context, *session) error

func newSession(ctx context.Context, d tool.Draft, name string, conn net.Conn) *session {
	s := &session{
		draft:     d,
		document:  object{"uri": fileURI(path.Join(d.Root, name))},
		published: make(chan []diagnostic, 16),
	}
	stream := jsonrpc2.NewBufferedStream(conn, jsonrpc2.VSCodeObjectCodec{})
	silent := jsonrpc2.SetLogger(log.New(io.Discard, "", 0))
	s.Conn = jsonrpc2.NewConn(ctx, stream, jsonrpc2.HandlerWithError(s.handle), silent)
	return s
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

// open initialises the server for a project, and gives it the session's file.
func (s *session) open(ctx context.Context, root, language, text string) error {
	capabilities := object{"publishDiagnostics": object{}, "hover": object{"contentFormat": []string{"plaintext"}}}
	parameters := object{
		"processId":        nil,
		"rootUri":          fileURI(root),
		"workspaceFolders": []object{{"uri": fileURI(root), "name": "draft"}},
		"capabilities":     object{"textDocument": capabilities},
	}
	if err := s.Call(ctx, "initialize", parameters, nil); err != nil {
		return err
	}
	if err := s.Notify(ctx, "initialized", object{}); err != nil {
		return err
	}
	document := object{"uri": s.document["uri"], "languageId": language, "version": 1, "text": text}
	return s.Notify(ctx, "textDocument/didOpen", object{"textDocument": document})
}

// handle answers each of the server's own requests with null, and so applies no edit.
func (s *session) handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	if request.Method == "textDocument/publishDiagnostics" && request.Params != nil {
		s.passOnDiagnostics(*request.Params)
	}
	return nil, nil
}

// passOnDiagnostics hands over what the server publishes about the session's file. It drops them if nobody is listening.
func (s *session) passOnDiagnostics(parameters json.RawMessage) {
	var news struct {
		URI         string
		Diagnostics []diagnostic
	}
	err := json.Unmarshal(parameters, &news)
	if err != nil || s.inDraft(news.URI) != s.inDraft(s.document["uri"].(string)) {
		return
	}
	select {
	case s.published <- news.Diagnostics:
	default:
	}
}

// inDraft returns the path of a URI, which is relative if it is in the draft. It is empty for a broken URI.
func (s *session) inDraft(uri string) string {
	name, _ := url.PathUnescape(strings.TrimPrefix(uri, "file://"))
	return strings.TrimPrefix(name, s.draft.Root+"/")
}
