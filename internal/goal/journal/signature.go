package journal

import (
	"bytes"
	"cmp"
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

func statementStart(r contracts.Result) string {
	return fmt.Sprintf("pawl-1 goal=%s outcome=%s ", r.ID, r.Outcome)
}

func statementOf(r contracts.Result) string {
	var none contracts.Snapshot
	return fmt.Sprintf("%sbase=%s delivered=%s record=", statementStart(r), cmp.Or(r.Workspace.Snapshot, &none).Tree, cmp.Or(r.Delivered, &none).Tree)
}

// Sign signs a record that ends its goal, and so through its hash the whole chain. It leaves any other as it is.
func Sign(record Sealed, key ed25519.PrivateKey) (Sealed, error) {
	if record.Ending() == nil || key == nil {
		return record, nil
	}
	said := statementOf(*record.Ending()) + string(record.Digest)
	signature, err := json.Marshal(contracts.Signature{Statement: said, Key: PublicKey(key), Value: hex.EncodeToString(ed25519.Sign(key, []byte(said)))})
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
	expected := statementOf(r)
	if s == nil {
		return errors.New("the result is not signed")
	}
	if !r.Removed.IsZero() {
		expected = statementStart(r)
	}
	key, _ := hex.DecodeString(s.Key) // what is not hex has the wrong length
	value, _ := hex.DecodeString(s.Value)
	if len(key) != ed25519.PublicKeySize || !ed25519.Verify(key, []byte(s.Statement), value) || !strings.HasPrefix(s.Statement, expected) {
		return errors.New("the signature does not hold for the result")
	}
	return nil
}

func checkSigned(record Sealed) error {
	signature, err := json.Marshal(record.Signature)
	unsigned, found := bytes.CutSuffix(record.Bytes, slices.Concat([]byte(signatureKey), signature, []byte("}")))
	if err != nil || !found || !strings.HasSuffix(record.Signature.Statement, "record="+string(contracts.DigestOf(slices.Concat(unsigned, []byte("}"))))) {
		return fmt.Errorf("record %d is not the one that was signed", record.Seq)
	}
	return nil
}

// Tally counts a result that has ended under its signer.
func Tally(a *contracts.Audit, r contracts.Result) {
	switch {
	case r.Ended.IsZero():
	case r.Signature == nil:
		a.Unsigned++
	case a.Signers == nil:
		a.Signers = map[string]int{r.Signature.Key: 1}
	default:
		a.Signers[r.Signature.Key]++
	}
}
