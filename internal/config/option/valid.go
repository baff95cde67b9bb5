package option

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/internal/workspace/egress"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// A goal's options are stored with it. So these checks refuse what could hold a secret, and do not repeat it.

// ValidURL refuses a model's address that is not a plain one.
func ValidURL(address string) error {
	u, err := url.Parse(address)
	isPlain := err == nil && u.Host != "" && u.User == nil && u.RawQuery == ""
	if !isPlain || (u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("it must be like http://localhost:11434/v1, with no credentials or query; " +
			"a key goes in PAWL_API_KEY or the provider's own variable")
	}
	return nil
}

// ValidApproval refuses a text that cannot be the digest of an approval.
func ValidApproval(digest string) error {
	_, err := hex.DecodeString(digest)
	if err != nil || len(digest) != contracts.ApprovalDigits {
		return fmt.Errorf("it must be the %d hexadecimal digits that a result gives as its approval's digest", contracts.ApprovalDigits)
	}
	return nil
}

func validHost(host string) error {
	if strings.ContainsAny(host, "/@?#") {
		return errors.New("give only the host, such as git.example.com, and not a URL")
	}
	_, err := egress.ParseHost(host)
	return err
}

func validVariable(name string) error {
	if name == "" || strings.Contains(name, "=") {
		return errors.New("give only the name of a variable, and set it in Pawl's environment")
	}
	return nil
}

func validCommand(command string) error {
	if strings.TrimSpace(command) == "" {
		return errors.New("it is blank. Give a shell command")
	}
	return nil
}

func validGlob(glob string) error {
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a glob", glob)
	}
	return nil
}
