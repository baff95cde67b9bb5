// Package keys finds the secrets that Pawl makes for itself: the key that signs results, and the dashboard's token.
//
// Each comes from a variable if that is set, and otherwise from a file under Pawl's home, which is made on first use.
package keys

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/goal/journal"
)

// minToken is the length of the shortest token that is accepted.
const minToken = 16

// Signing returns the key whose seed is in PAWL_SIGNING_KEY, or else in a file under home, which it makes if need be.
func Signing(ctx context.Context, home string) (ed25519.PrivateKey, error) {
	text, from, err := secret(ctx, "PAWL_SIGNING_KEY", filepath.Join(home, "signing.key"))
	if err != nil {
		return nil, err
	}
	seed, err := hex.DecodeString(text)
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s must hold 64 hex digits, as from openssl rand -hex 32", from)
	}
	key := ed25519.NewKeyFromSeed(seed)
	return key, rememberSigner(home, journal.PublicKey(key))
}

// signersDir holds an empty file named for each key that has been used, so that old results still verify after a change of key.
func signersDir(home string) string { return filepath.Join(home, "signers") }

func rememberSigner(home, public string) error {
	name := filepath.Join(signersDir(home), public)
	if _, err := os.Stat(name); err == nil {
		return nil
	}
	return disk.WriteBytes(name, nil)
}

// Known returns the public keys that have been used under home.
func Known(home string) (keys []string) {
	// Without the folder, there are none.
	entries, _ := os.ReadDir(signersDir(home))
	for _, entry := range entries {
		keys = append(keys, entry.Name())
	}
	return keys
}

// Token returns PAWL_DASHBOARD_TOKEN, or else what a file under home holds, and says which.
func Token(ctx context.Context, home string) (token, from string, err error) {
	token, from, err = secret(ctx, "PAWL_DASHBOARD_TOKEN", filepath.Join(home, "dashboard.token"))
	if err != nil {
		return "", from, err
	}
	if len(token) < minToken {
		return "", from, fmt.Errorf("%s must hold at least %d characters", from, minToken)
	}
	return token, from, nil
}

// secret returns a variable's value, or else a file's text, with the name of the one that it came from.
// If there is neither, it makes the file, with random hex digits in it.
func secret(ctx context.Context, variable, file string) (text, from string, err error) {
	if text := strings.TrimSpace(os.Getenv(variable)); text != "" {
		return text, variable, nil
	}
	// Two processes that start at once must end up with the same secret.
	release, err := disk.Lock(ctx, file+".lock")
	if err != nil {
		return "", file, err
	}
	defer release()
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		random := make([]byte, ed25519.SeedSize)
		// Read never fails.
		_, _ = rand.Read(random)
		data = fmt.Appendf(nil, "%x\n", random)
		err = disk.WriteBytes(file, data)
	}
	// An editor may have put a byte order mark in front.
	text = strings.TrimPrefix(string(data), "\ufeff")
	return strings.TrimSpace(text), file, err
}
