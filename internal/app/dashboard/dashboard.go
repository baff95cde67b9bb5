// Package dashboard serves web pages on which a person settles goals: sees what needs them and why, and answers, approves or goes on.
//
//	/                        what needs a person, the batches, and how the other goals ended    home.go
//	/goals/ID                the verdict, the proof, the change and the attempts                goal.go
//	/goals/ID/attempts/N     one candidate                                                      attempt.go
//	/goals/ID/checks/N       one run of a check, with its log                                   check.go
//	/goals/ID/turns          what the model or the agent did                                    turns.go
//
// Each button is a plain form (act.go). The server renders every page from the templates in pages/, and all that it shows comes
// from a [Source]. One small script keeps an open page live by asking for it again. A page's ETag is made of its goals' latest
// records and their states, so asking costs little until something has happened. Only someone who has the token gets past the guard.
package dashboard

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

//go:embed pages static
var files embed.FS

// Source is where the goals are. A *goals.Supervisor is one, and explains each method.
type Source interface {
	IsLocal() bool
	All(ctx context.Context) ([]contracts.Result, error)
	Find(ctx context.Context, prefix string) (contracts.Result, error)
	Stalled(r contracts.Result) bool
	Obstacle(id string) string
	Notes() (map[string]goals.Note, error)
	WayOn(ctx context.Context, r contracts.Result) goals.Way

	Records(ctx context.Context, id string) ([]journal.Sealed, error)
	Evidence(ctx context.Context, digest contracts.Digest) (contracts.Evidence, error)
	Message(ctx context.Context, digest contracts.Digest) (contracts.Message, error)
	Output(ctx context.Context, goal string, digest contracts.Digest) (string, error)
	HasDraft(ctx context.Context, r contracts.Result) bool
	Work(ctx context.Context, r contracts.Result, which goals.Which) (goals.Work, error)
	Diff(ctx context.Context, r contracts.Result, which goals.Which) (goals.Diff, error)
	Between(ctx context.Context, r contracts.Result, from, to contracts.Snapshot) ([]byte, error)

	Respond(ctx context.Context, r contracts.Result, response contracts.Response) error
	Report(ctx context.Context, r contracts.Result, report contracts.StepReport) error
	Approve(ctx context.Context, r contracts.Result, digest string, sequel goals.Sequel) (id string, err error)
	Continue(ctx context.Context, r contracts.Result, more string, sequel goals.Sequel) (id string, err error)
	Resume(ctx context.Context, r contracts.Result, pace goals.Pace) error
	Dismiss(ctx context.Context, id string, isDismissed bool) error
	Cancel(ctx context.Context, id string) (contracts.Result, error)
}

const (
	maxFormBytes   = 1 << 20
	requestTimeout = 30 * time.Second
	// actionTimeout leaves a request the time to say that its action has failed.
	actionTimeout = 20 * time.Second
)

// contentPolicy lets a page load nothing but the dashboard's own files, whatever markup a goal's text may hold.
const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// site holds what the handlers share.
type site struct {
	Source
	pages *template.Template
	// patches spares a live page from having git work out the same diffs every second.
	patches *lru.Cache[patchKey, patchStart]
	// acting maps a goal's id to the *sync.Mutex that is held while a form acts on that goal.
	acting *sync.Map
}

// New returns the pages, which only those who have the token can see.
func New(source Source, token string) http.Handler {
	pages := template.Must(template.New("").Funcs(templateFunctions).ParseFS(files, "pages/*.html"))
	// Only a size of 0 fails.
	patches, _ := lru.New[patchKey, patchStart](maxCachedPatches)
	s := site{Source: source, pages: pages, patches: patches, acting: new(sync.Map)}

	guarded := http.NewServeMux()
	guarded.Handle("GET /{$}", s.handle(s.home))
	guarded.Handle("GET /goals/{id}", s.onGoal(s.goal))
	guarded.Handle("GET /goals/{id}/attempts/{number}", s.onGoal(s.attempt))
	guarded.Handle("GET /goals/{id}/checks/{request}", s.onGoal(s.check))
	guarded.Handle("GET /goals/{id}/checks/{request}/log", s.onGoal(s.checkLog))
	guarded.Handle("GET /goals/{id}/turns", s.onGoal(s.turns))
	guarded.Handle("GET /goals/{id}/outputs/{digest}", s.onGoal(s.output))
	guarded.Handle("GET /goals/{id}/patch", s.onGoal(s.patch))
	guarded.Handle("GET /goals/{id}/result", s.onGoal(result))
	guarded.Handle("POST /goals/{id}/{act}", s.onGoal(s.act))
	guarded.Handle("POST /all/{act}", s.handle(s.actOnAll))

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
		goal, err := s.Find(r.Context(), r.PathValue("id"))
		if errors.Is(err, goals.ErrUnknown) {
			return problem{http.StatusNotFound, errors.New("there is no such goal")}
		}
		if err != nil {
			return err
		}
		return do(w, r, goal)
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

// sendText sends a file to download.
func sendText(w http.ResponseWriter, name string, text []byte) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment; filename="+name)
	// The write fails only if the reader has left.
	_, _ = w.Write(text)
}

// versionOf returns the ETag of a page that shows some goals. A goal's state can change with no new record, as when it is killed.
func versionOf(entries ...entry) string {
	var parts []byte
	for _, e := range entries {
		parts = fmt.Appendln(parts, e.ID, e.Head, e.State, e.Need, e.Obstacle, e.Successor, e.IsDismissed)
	}
	return strconv.Quote(contracts.DigestOf(parts).Hex())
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
