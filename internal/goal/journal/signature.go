package journal

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const signatureKey = `,"signature":`

// statementStart returns the part of a statement that can still be checked against a tombstone.
func statementStart(r contracts.Result) string {
	return fmt.Sprintf("pawl-1 goal=%s outcome=%s ", r.ID, r.Outcome)
}

// statementOf returns what is signed about a result, up to the digest of its last record.
func statementOf(r contracts.Result) string {
	return fmt.Sprintf("%sbase=%s delivered=%s record=", statementStart(r), treeOf(r.Workspace.Snapshot), treeOf(r.Delivered))
}

func treeOf(snapshot *contracts.Snapshot) string {
	if snapshot == nil {
		return ""
	}
	return snapshot.Tree
}

// Sign signs a record that ends its goal, and so through its hash the whole chain. It leaves any other as it is.
func Sign(record Sealed, key ed25519.PrivateKey) (Sealed, error) {
	if record.Ending() == nil || key == nil {
		return record, nil
	}
	statement := statementOf(*record.Ending()) + string(record.Digest)
	value := ed25519.Sign(key, []byte(statement))
	signature, err := json.Marshal(contracts.Signature{Statement: statement, Key: PublicKey(key), Value: hex.EncodeToString(value)})
	if err != nil {
		return record, err
	}
	// It goes in as the last key, so that any later build can cut it out again byte for byte.
	return Parse(slices.Concat(record.Bytes[:len(record.Bytes)-1], []byte(signatureKey), signature, []byte("}")))
}

// PublicKey returns the key as signatures name it.
func PublicKey(key ed25519.PrivateKey) string {
	return hex.EncodeToString(key.Public().(ed25519.PublicKey))
}

// Verify checks that a result's signature is of its id, outcome and trees. Whether to trust the key is the caller's question.
func Verify(r contracts.Result) error {
	s := r.Signature
	if s == nil {
		return errors.New("the result is not signed")
	}
	expected := statementOf(r)
	if !r.Removed.IsZero() {
		expected = statementStart(r)
	}
	// What is not hex comes out with the wrong length, and so fails below.
	key, _ := hex.DecodeString(s.Key)
	value, _ := hex.DecodeString(s.Value)
	isGenuine := len(key) == ed25519.PublicKeySize && ed25519.Verify(key, []byte(s.Statement), value)
	if !isGenuine || !strings.HasPrefix(s.Statement, expected) {
		return errors.New("the signature does not hold for the result")
	}
	return nil
}

// isWhatWasSigned reports whether a record, with its signature cut out again, has the digest that the signature names.
func isWhatWasSigned(record Sealed) bool {
	signature, err := json.Marshal(record.Signature)
	if err != nil {
		return false
	}
	body, found := bytes.CutSuffix(record.Bytes, slices.Concat([]byte(signatureKey), signature, []byte("}")))
	unsigned := contracts.DigestOf(slices.Concat(body, []byte("}")))
	return found && strings.HasSuffix(record.Signature.Statement, "record="+string(unsigned))
}

// Tally counts a result that has ended under its signer.
func Tally(a *contracts.Audit, r contracts.Result) {
	switch {
	case r.Ended.IsZero():
		// A goal is signed only when it ends.
	case r.Signature == nil:
		a.Unsigned++
	case a.Signers == nil:
		a.Signers = map[string]int{r.Signature.Key: 1}
	default:
		a.Signers[r.Signature.Key]++
	}
}
