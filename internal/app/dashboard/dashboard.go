// Package dashboard serves web pages that show the goals, and that let a person respond to one, approve, report a step or cancel it.
//
// The server renders every page from the templates in pages/, and keeps no state: all that it shows comes from a [Source].
// One small script keeps an open page live by asking for it again. A page's ETag is made of its goals' latest records, so
// asking costs little until something has happened. Only someone who has the token gets past the guard.
package dashboard

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

//go:embed pages static
var files embed.FS

// Source is where the goals are.
type Source interface {
	Query(ctx context.Context, query contracts.Query) (contracts.Answer, error)
	Records(ctx context.Context, id string) ([]journal.Sealed, error)
	Diff(ctx context.Context, r contracts.Result, which goals.Which) (goals.Diff, error)
	// HasDraft reports whether an ended goal has a last draft that it does not deliver.
	HasDraft(ctx context.Context, r contracts.Result) bool
	IsLocal() bool
	Evidence(ctx context.Context, digest contracts.Digest) (contracts.Evidence, error)
	// Stalled reports whether a goal that has not ended has no process to run it.
	Stalled(r contracts.Result) bool

	Respond(ctx context.Context, r contracts.Result, response contracts.Response) error
	Report(ctx context.Context, r contracts.Result, report contracts.StepReport) error
	// Approve accepts the changes to tests that a goal ended with, and returns the id of the goal that judges the change again.
	Approve(ctx context.Context, r contracts.Result, digest string) (id string, err error)
	Cancel(ctx context.Context, id string) (contracts.Result, error)
}

const (
	maxFormBytes   = 64 << 10
	requestTimeout = 30 * time.Second
)

// contentPolicy lets a page load nothing but the dashboard's own files, whatever markup a goal's text may hold.
const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// site holds what the handlers share.
type site struct {
	Source
	pages *template.Template
}

// New returns the pages, which only those who have the token can see.
func New(source Source, token string) http.Handler {
	pages := template.Must(template.New("").Funcs(templateFunctions).ParseFS(files, "pages/*.html"))
	s := site{Source: source, pages: pages}

	guarded := http.NewServeMux()
	guarded.Handle("GET /{$}", s.handle(s.list))
	guarded.Handle("GET /goals/{id}", s.onGoal(s.goal))
	guarded.Handle("GET /goals/{id}/checks/{request}", s.onGoal(s.check))
	guarded.Handle("GET /goals/{id}/patch", s.onGoal(s.patch))
	guarded.Handle("GET /goals/{id}/result", s.onGoal(result))
	guarded.Handle("POST /goals/{id}/{act}", s.onGoal(s.act))

	all := http.NewServeMux()
	all.Handle("GET /static/", http.FileServerFS(files))
	all.Handle("/", newGuard(s, token, guarded))
	return protect(all)
}

// protect bounds each request in size and in time, refuses forms from other sites, and tells the browser to trust little.
func protect(next http.Handler) http.Handler {
	next = http.MaxBytesHandler(next, maxFormBytes)
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// problem is an error with the status that it calls for.
type problem struct {
	status int
	error
}

type problemPage struct{ Title, Text, Goal string }

// handle makes a handler of a function that may fail. An error that is not a problem is taken for the source's.
func (s site) handle(do func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := do(w, r)
		if err == nil {
			return
		}
		status := http.StatusBadGateway
		if known, isProblem := errors.AsType[problem](err); isProblem {
			status = known.status
		}
		page := problemPage{Title: http.StatusText(status), Text: redact.Text(err.Error()), Goal: r.PathValue("id")}
		// If even this page fails, there is nobody else to tell.
		_ = s.render(w, status, "problem", page)
	})
}

// onGoal is handle for a function of the goal that the path names.
func (s site) onGoal(do func(http.ResponseWriter, *http.Request, contracts.Result) error) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		answer, err := s.Query(r.Context(), contracts.Query{Prefix: r.PathValue("id"), Limit: 2})
		if err != nil {
			return err
		}
		if len(answer.Results) != 1 {
			return problem{http.StatusNotFound, errors.New("there is no such goal")}
		}
		return do(w, r, answer.Results[0])
	})
}

// render sends a page. It sends nothing if the template fails, so that the caller can still send an error.
func (s site) render(w http.ResponseWriter, status int, name string, data any) error {
	var page strings.Builder
	if err := s.pages.ExecuteTemplate(&page, name, data); err != nil {
		return problem{http.StatusInternalServerError, err}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	// Markup is escaped already. Inert is for the characters that make text read as other text.
	// The write fails only if the reader has left.
	_, _ = io.WriteString(w, view.Inert(page.String()))
	return nil
}

// versionOf returns the ETag of a page that shows some goals.
func versionOf(results ...contracts.Result) string {
	var heads []byte
	for _, result := range results {
		heads = append(heads, result.Head...)
	}
	return strconv.Quote(contracts.DigestOf(heads).Hex())
}

// renderUnlessHeld names a page's version, and calls render unless the browser has that version already.
func renderUnlessHeld(w http.ResponseWriter, r *http.Request, version string, render func() error) error {
	w.Header().Set("ETag", version)
	if r.Header.Get("If-None-Match") == version {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	return render()
}
