package contracts

import (
	"strings"
	"time"
)

// Query asks the ledger for results, newest first.
type Query struct {
	// Prefix selects the goals whose id starts with it. An exact id selects only that goal.
	Prefix string `json:"prefix,omitempty"`
	// Skip leaves out that many results, to ask for the next page.
	Skip int `json:"skip,omitempty"`
	// Verify asks for an audit of the chains in place of results.
	Verify bool `json:"verify,omitempty"`

	Outcome Outcome `json:"outcome,omitempty"`
	Domain  string  `json:"domain,omitempty"`
	Batch   string  `json:"batch,omitempty"`
	// Text selects the goals that have it in their id, text or workspace, in any letter case.
	Text string `json:"text,omitempty"`
	// Limit bounds the page, which in any case fits in one message.
	Limit int `json:"limit,omitempty"`
}

// Matches reports whether a result passes the query's filters: its Outcome, Domain, Batch and Text.
func (q Query) Matches(r Result) bool {
	is := func(wanted, found string) bool { return wanted == "" || strings.EqualFold(wanted, found) }
	searched := strings.Join([]string{r.ID, r.Goal, r.Workspace.Git, r.Workspace.Path}, "\n")
	hasText := q.Text == "" || strings.Contains(strings.ToLower(searched), strings.ToLower(q.Text))
	return is(string(q.Outcome), string(r.Outcome)) && is(q.Domain, r.Domain) && is(q.Batch, r.Batch) && hasText
}

// Answer is the ledger's reply to a Query.
type Answer struct {
	Results []Result `json:"results,omitempty"`
	More    bool     `json:"more,omitempty"`
	Audit   *Audit   `json:"audit,omitempty"`
	Error   string   `json:"error,omitempty"`
}

// Audit reports on the ledger's hash chains.
type Audit struct {
	Goals   int      `json:"goals"`
	Records int      `json:"records"`
	Faults  []string `json:"faults"`
	// Signers counts the results that each public key has signed, and Unsigned those that none has.
	Signers  map[string]int `json:"signers,omitempty"`
	Unsigned int            `json:"unsigned,omitempty"`
}

// Signature is the planner's word on a result.
type Signature struct {
	// Statement names the goal, its outcome, its trees, and the digest of its last record without this signature.
	Statement string `json:"statement"`
	// Key is an Ed25519 public key, and Value its signature of the statement. Both are in hex.
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Tombstone is all that is kept of a goal that has been removed.
type Tombstone struct {
	// Submission is as in Opened.
	Submission Digest     `json:"submission"`
	Domain     DomainRef  `json:"domain"`
	Outcome    Outcome    `json:"outcome"`
	Reason     Reason     `json:"reason,omitempty"`
	Started    time.Time  `json:"started"`
	Ended      time.Time  `json:"ended"`
	Signature  *Signature `json:"signature,omitempty"`
}
