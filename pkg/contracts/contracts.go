// Package contracts defines every message that crosses Pawl's bus, the subject
// each one travels on, and the documents that messages refer to by digest.
//
// Messages are small. Anything large is stored as a blob, and a message carries its Digest.
// These are the messages of one goal, in their order:
//
//	Submission                client → detector     what is wanted, and on which workspace
//	Opened                    detector → planner    the goal's terms, with the digest of its Spec
//	Case, and its Ruling      planner ⇄ scorer      what is needed to judge a tree, and then the Decision
//	Measurement, and Reading  planner ⇄ verifier    one check on one tree, with the digest of its Evidence
//	Prompt, and its Thought   planner ⇄ model pool  a model's next tool calls
//	Action, and its Effect    planner ⇄ toolexec    one change to a draft
//	Record                    planner → ledger      the Events that one input led to
//	Result                    planner → client      what became of the goal
//
// A Topic ties each of them to its subject. Topics lists them all.
package contracts

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"time"
)

// Format is the version of the messages and stored documents in this package.
// Adding an optional field does not raise it.
const Format = 1

// CheckFormat refuses a document that this build cannot read in full.
func CheckFormat(what string, format int) error {
	if format != Format {
		return fmt.Errorf("%s has format %d and this build reads format %d: use the Pawl that wrote it, or a later one", what, format, Format)
	}
	return nil
}

// Digest names a blob by its content: "sha256:" and 64 hex digits.
type Digest string

var digestPattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// DigestOf returns the digest of data.
func DigestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest("sha256:" + hex.EncodeToString(sum[:]))
}

// Valid reports whether d is well formed, and so safe to use in a file name.
func (d Digest) Valid() bool { return digestPattern.MatchString(string(d)) }

// Hex returns a valid digest without its prefix.
func (d Digest) Hex() string { return string(d[len("sha256:"):]) }

// Snapshot is a git tree, and the packs that hold its objects: the base's pack
// first, then at most one with what differs from the base.
type Snapshot struct {
	Tree  string   `json:"tree"`
	Packs []Digest `json:"packs"`
}

// Duration is a time.Duration that is written as in Go: "90s".
type Duration time.Duration

// String returns the duration as Go writes it.
func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a duration such as 90s or 1h30m", text)
	}
	*d = Duration(parsed)
	return nil
}
