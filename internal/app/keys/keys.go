// Package keys finds the secrets that Pawl makes for itself: the key that signs results, and the dashboard's token.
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
	return key, remember(home, journal.PublicKey(key))
}

// Each key that has signed under a home leaves a file there, so that results outlive a change of key.
func signers(home string) string { return filepath.Join(home, "signers") }

func remember(home, public string) error {
	name := filepath.Join(signers(home), public)
	if _, err := os.Stat(name); err == nil {
		return nil
	}
	return disk.WriteBytes(name, nil)
}

// Known returns the public keys that have been used under home.
func Known(home string) (keys []string) {
	entries, _ := os.ReadDir(signers(home)) // without the folder there are none
	for _, entry := range entries {
		keys = append(keys, entry.Name())
	}
	return keys
}

// Token returns PAWL_DASHBOARD_TOKEN, or else what a file under home holds, and says which.
func Token(ctx context.Context, home string) (token, from string, err error) {
	token, from, err = secret(ctx, "PAWL_DASHBOARD_TOKEN", filepath.Join(home, "dashboard.token"))
	if err == nil && len(token) < minToken {
		err = fmt.Errorf("%s must hold at least %d characters", from, minToken)
	}
	return token, from, err
}

func secret(ctx context.Context, variable, file string) (text, from string, err error) {
	if text := strings.TrimSpace(os.Getenv(variable)); text != "" {
		return text, variable, nil
	}
	release, err := disk.Lock(ctx, file+".lock")
	if err != nil {
		return "", file, err
	}
	defer release()
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		random := make([]byte, ed25519.SeedSize)
		_, _ = rand.Read(random) // it never fails
		data = fmt.Appendf(nil, "%x\n", random)
		err = disk.WriteBytes(file, data)
	}
	return strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff")), file, err
}
