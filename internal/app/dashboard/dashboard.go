// Package dashboard serves the web pages of the goals. They are templates with one small script, which keeps them live.
package dashboard

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

//go:embed pages static
var files embed.FS

// Source is where the goals are.
type Source interface {
	Query(ctx context.Context, query contracts.Query) (contracts.Answer, error)
	Records(ctx context.Context, id string) ([]journal.Sealed, error)
	Patch(ctx context.Context, r contracts.Result) (patch []byte, has bool, err error)
	Evidence(ctx context.Context, digest contracts.Digest) (contracts.Evidence, error)
	// Stalled reports whether a goal that has not ended has no process to run it.
	Stalled(r contracts.Result) bool

	Respond(ctx context.Context, r contracts.Result, response contracts.Response) error
	Report(ctx context.Context, r contracts.Result, report contracts.StepReport) error
	Cancel(ctx context.Context, id string) (contracts.Result, error)
}

const (
	pageSize = 50
	maxForm  = 64 << 10
	patience = 30 * time.Second
	policy   = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

type site struct {
	Source
	pages *template.Template
}

// New returns the pages, which only those who have the token can see.
func New(source Source, token string) http.Handler {
	s := site{source, template.Must(template.New("").Funcs(functions).ParseFS(files, "pages/*.html"))}
	guarded := http.NewServeMux()
	guarded.Handle("GET /{$}", s.handle(s.list))
	guarded.Handle("GET /goals/{id}", s.onGoal(s.goal))
	guarded.Handle("GET /goals/{id}/checks/{request}", s.onGoal(s.check))
	guarded.Handle("GET /goals/{id}/patch", s.onGoal(s.patch))
	guarded.Handle("GET /goals/{id}/result", s.onGoal(result))
	guarded.Handle("POST /goals/{id}/{act}", s.onGoal(s.steer))
	all := http.NewServeMux()
	all.Handle("GET /static/", http.FileServerFS(files))
	all.Handle("/", s.guard(token, guarded))
	protected := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(all, maxForm))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{"Content-Security-Policy": policy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store"} {
			w.Header().Set(name, value)
		}
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		protected.ServeHTTP(w, r.WithContext(ctx))
	})
}

// problem is an error with the status that it calls for.
type problem struct {
	status int
	error
}

func (s site) handle(do func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := do(w, r)
		if err == nil {
			return
		}
		known, _ := errors.AsType[problem](err)
		status := cmp.Or(known.status, http.StatusBadGateway)
		_ = s.render(w, status, "problem", struct{ Title, Text, Goal string }{http.StatusText(status), redact.Text(err.Error()), r.PathValue("id")}) // there is nobody else to tell
	})
}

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

func (s site) render(w http.ResponseWriter, status int, name string, data any) error {
	var page strings.Builder
	if err := s.pages.ExecuteTemplate(&page, name, data); err != nil {
		return problem{http.StatusInternalServerError, err}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	// Markup is escaped already. This is for the characters that make text read as other text.
	_, _ = io.WriteString(w, view.Inert(page.String())) // the reader may have left
	return nil
}

// unchanged names the version of a page, and answers a script that has it already.
func unchanged(w http.ResponseWriter, r *http.Request, results ...contracts.Result) bool {
	var heads []byte
	for _, result := range results {
		heads = append(heads, result.Head...)
	}
	tag := strconv.Quote(contracts.DigestOf(heads).Hex())
	w.Header().Set("ETag", tag)
	if r.Header.Get("If-None-Match") != tag {
		return false
	}
	w.WriteHeader(http.StatusNotModified)
	return true
}

type listPage struct {
	contracts.Query
	contracts.Answer
	Outcomes     []contracts.Outcome
	Newer, Older string
}

func (s site) list(w http.ResponseWriter, r *http.Request) (err error) {
	form := r.URL.Query()
	field := func(name string) string { return clip.Line(form.Get(name), 200) }
	skip, _ := strconv.Atoi(form.Get("skip")) // anything else is the first page
	p := listPage{
		Query: contracts.Query{Text: field("text"), Outcome: contracts.Outcome(field("outcome")), Domain: field("domain"), Batch: field("batch"), Skip: max(skip, 0), Limit: pageSize},
		Outcomes: []contracts.Outcome{
			contracts.Running, contracts.Waiting, contracts.Verified, contracts.Unproven, contracts.NoChange, contracts.Partial, contracts.Rejected, contracts.Errored, contracts.Cancelled,
		},
	}
	p.Answer, err = s.Query(r.Context(), p.Query)
	if err != nil || unchanged(w, r, p.Results...) {
		return err
	}
	from := func(skip int) string { form.Set("skip", strconv.Itoa(skip)); return "/?" + form.Encode() }
	if p.Skip > 0 {
		p.Newer = from(max(p.Skip-pageSize, 0))
	}
	if p.More {
		p.Older = from(p.Skip + len(p.Results))
	}
	return s.render(w, http.StatusOK, "list", p)
}

func (s site) patch(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	patch, has, err := s.Patch(r.Context(), goal)
	if err != nil || !has {
		return cmp.Or[error](err, problem{http.StatusNotFound, errors.New("the goal has no patch")})
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment; filename="+goal.ID+".patch")
	_, _ = w.Write(patch) // the reader may have left
	return nil
}

func result(w http.ResponseWriter, _ *http.Request, goal contracts.Result) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(goal)
}

func (s site) steer(w http.ResponseWriter, r *http.Request, goal contracts.Result) (err error) {
	if err := r.ParseForm(); err != nil {
		return problem{http.StatusBadRequest, err}
	}
	form := r.PostForm.Get
	text := strings.TrimSpace(strings.ReplaceAll(form("text"), "\r\n", "\n"))
	switch act := r.PathValue("act"); {
	case len(text) > contracts.MaxResponse:
		return problem{http.StatusBadRequest, fmt.Errorf("the text has %d bytes, and the limit is %d", len(text), contracts.MaxResponse)}
	case act == "respond" && contracts.Choice(form("choice")) == contracts.Tell && text == "":
		return problem{http.StatusBadRequest, errors.New("the answer is empty")}
	case act == "respond":
		// The question is the one that the page showed, and not whichever is open by now.
		question, _ := strconv.Atoi(form("question")) // no question has the id 0
		err = s.Respond(r.Context(), goal, contracts.Response{Goal: goal.ID, Question: question, Digest: contracts.Digest(form("digest")), Choice: contracts.Choice(form("choice")), Text: text})
	case act == "step":
		err = s.Report(r.Context(), goal, contracts.StepReport{Goal: goal.ID, Step: form("step"), Action: contracts.StepAction(form("action")), Note: text})
	case act == "cancel" && goal.Ended.IsZero():
		_, err = s.Cancel(r.Context(), goal.ID)
	case act != "cancel":
		return problem{http.StatusNotFound, errors.New("there is no such action")}
	}
	if err != nil {
		return problem{http.StatusConflict, err}
	}
	http.Redirect(w, r, "/goals/"+goal.ID, http.StatusSeeOther)
	return nil
}

var functions = template.FuncMap{
	"line":    func(limit int, text string) string { return clip.Line(text, limit) },
	"words":   func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
	"join":    strings.Join,
	"tally":   view.Tally,
	"yaml":    view.YAML,
	"took":    func(d contracts.Duration) string { return view.Took(time.Duration(d)) },
	"between": func(from, to time.Time) string { return view.Took(to.Sub(from)) },
	"number":  func(x float64) string { return strconv.FormatFloat(math.Round(x*100)/100, 'f', -1, 64) },
	"grouped": message.NewPrinter(language.English).Sprint,
	"folder": func(w contracts.Workspace) string {
		return strings.TrimSuffix(path.Base(cmp.Or(w.Git, w.Path, "-")), ".git")
	},
	"labelled": func(label string, entries []string) any {
		return struct {
			Label   string
			Entries []string
		}{label, entries}
	},
	"budget": func(label string, spent contracts.Spent) any {
		return struct {
			Label string
			contracts.Spent
		}{label, spent}
	},
}
