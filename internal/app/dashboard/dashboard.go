// Package dashboard serves web pages that show the goals, and that let a person respond to one, report a step or cancel it.
//
// The server renders every page from the templates in pages/, and keeps no state: all that it shows comes from a [Source].
// One small script keeps an open page live by asking for it again. A page's ETag is made of its goals' latest records, so
// asking costs little until something has happened. Only someone who has the token gets past the guard.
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
	"net/url"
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

const pageSize = 50

// outcomes are those that the list can be narrowed to, in the order of its menu.
var outcomes = []contracts.Outcome{
	contracts.Running, contracts.Waiting, contracts.Verified, contracts.Unproven, contracts.NoChange,
	contracts.Partial, contracts.Rejected, contracts.Errored, contracts.Cancelled,
}

type listPage struct {
	contracts.Query
	contracts.Answer
	Outcomes []contracts.Outcome
	// Newer and Older are the addresses of the neighbouring pages, or "" where there is none.
	Newer, Older string
}

func (s site) list(w http.ResponseWriter, r *http.Request) error {
	query := queryOf(r.URL.Query())
	answer, err := s.Query(r.Context(), query)
	if err != nil {
		return err
	}
	page := listPage{Query: query, Answer: answer, Outcomes: outcomes}
	if query.Skip > 0 {
		page.Newer = listAddress(r, max(query.Skip-pageSize, 0))
	}
	if answer.More {
		page.Older = listAddress(r, query.Skip+len(answer.Results))
	}
	return renderUnlessHeld(w, r, versionOf(answer.Results...), func() error {
		return s.render(w, http.StatusOK, "list", page)
	})
}

// queryOf reads the list's filters.
func queryOf(form url.Values) contracts.Query {
	field := func(name string) string { return clip.Line(form.Get(name), 200) }
	// Anything but a number gives the first page.
	skip, _ := strconv.Atoi(form.Get("skip"))
	return contracts.Query{
		Text:    field("text"),
		Outcome: contracts.Outcome(field("outcome")),
		Domain:  field("domain"),
		Batch:   field("batch"),
		Skip:    max(skip, 0),
		Limit:   pageSize,
	}
}

// listAddress returns the address of another page of the list, with the request's filters.
func listAddress(r *http.Request, skip int) string {
	form := r.URL.Query()
	form.Set("skip", strconv.Itoa(skip))
	return "/?" + form.Encode()
}

func (s site) patch(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	patch, has, err := s.Patch(r.Context(), goal)
	if err != nil {
		return err
	}
	if !has {
		return problem{http.StatusNotFound, errors.New("the goal has no patch")}
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment; filename="+goal.ID+".patch")
	// The write fails only if the reader has left.
	_, _ = w.Write(patch)
	return nil
}

func result(w http.ResponseWriter, _ *http.Request, goal contracts.Result) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(goal)
}

// act does what a form on a goal's page asks for, and sends the browser back to that page.
func (s site) act(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	if err := r.ParseForm(); err != nil {
		return problem{http.StatusBadRequest, err}
	}
	text := strings.TrimSpace(strings.ReplaceAll(r.PostForm.Get("text"), "\r\n", "\n"))
	if len(text) > contracts.MaxResponse {
		return problem{http.StatusBadRequest, fmt.Errorf("the text has %d bytes, and the limit is %d", len(text), contracts.MaxResponse)}
	}

	var err error
	switch r.PathValue("act") {
	case "respond":
		response := responseOf(goal.ID, r.PostForm, text)
		if response.Choice == contracts.Tell && text == "" {
			return problem{http.StatusBadRequest, errors.New("the answer is empty")}
		}
		err = s.Respond(r.Context(), goal, response)
	case "step":
		err = s.Report(r.Context(), goal, stepReportOf(goal.ID, r.PostForm, text))
	case "cancel":
		if goal.Ended.IsZero() {
			_, err = s.Cancel(r.Context(), goal.ID)
		}
	default:
		return problem{http.StatusNotFound, errors.New("there is no such action")}
	}
	if err != nil {
		return problem{http.StatusConflict, err}
	}
	http.Redirect(w, r, "/goals/"+goal.ID, http.StatusSeeOther)
	return nil
}

// responseOf reads a response to the question that the page showed, which need not be the one that is open by now.
func responseOf(goal string, form url.Values, text string) contracts.Response {
	// Anything but a number gives 0, which is no question's id.
	question, _ := strconv.Atoi(form.Get("question"))
	return contracts.Response{
		Goal:     goal,
		Question: question,
		Digest:   contracts.Digest(form.Get("digest")),
		Choice:   contracts.Choice(form.Get("choice")),
		Text:     text,
	}
}

func stepReportOf(goal string, form url.Values, note string) contracts.StepReport {
	return contracts.StepReport{Goal: goal, Step: form.Get("step"), Action: contracts.StepAction(form.Get("action")), Note: note}
}

// templateFunctions are what the templates in pages/ can call.
var templateFunctions = template.FuncMap{
	"line":     func(limit int, text string) string { return clip.Line(text, limit) },
	"words":    func(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") },
	"join":     strings.Join,
	"tally":    view.Tally,
	"yaml":     view.YAML,
	"took":     func(d contracts.Duration) string { return view.Took(time.Duration(d)) },
	"between":  func(from, to time.Time) string { return view.Took(to.Sub(from)) },
	"number":   func(x float64) string { return strconv.FormatFloat(math.Round(x*100)/100, 'f', -1, 64) },
	"grouped":  message.NewPrinter(language.English).Sprint,
	"folder":   folderOf,
	"labelled": func(label string, entries []string) labelledList { return labelledList{Label: label, Entries: entries} },
	"budget": func(label string, spent contracts.Spent) labelledBudget {
		return labelledBudget{Label: label, Spent: spent}
	},
}

// A template takes only one argument, so these pair a label with what it names.
type (
	labelledList struct {
		Label   string
		Entries []string
	}
	labelledBudget struct {
		Label string
		contracts.Spent
	}
)

// folderOf returns the last part of a workspace's URL or path.
func folderOf(w contracts.Workspace) string {
	return strings.TrimSuffix(path.Base(cmp.Or(w.Git, w.Path, "-")), ".git")
}
