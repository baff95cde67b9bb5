// Package redact removes secrets from text before it is stored, logged or sent to a model.
//
// A secret that is a plain word, as in POSTGRES_PASSWORD=postgres, is also a word of the project's files and of
// the goal. So Text leaves it alone. It is masked only where a command that was given it may have printed it.
package redact

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/secret"
)

const (
	// Mask stands in for a secret.
	Mask = "[redacted]"
	// Shorter values are too likely to be part of other text.
	minSecret = 8
	// Longer values are not plain words, whatever their letters.
	maxPlain = 20
)

var (
	secretName = regexp.MustCompile(`(?i)(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|PGPASSWORD|CREDENTIALS?|PAT)($|_)`)
	// Such a variable says where a secret is kept or what it is called, and does not hold it.
	aboutSecret = regexp.MustCompile(`(?i)_(FILE|PATH|DIR|NAME|PREFIX|TYPE|HEADER|BACKEND|ENDPOINT)$`)
	// This is one or two words and a short number, such as postgres, test-key or Password123.
	plainWords = regexp.MustCompile(`^([A-Z]?[a-z]+|[A-Z]+)([-_. ]([A-Z]?[a-z]+|[A-Z]+))?[-_]?\d{0,4}!?$`)
	userinfo   = regexp.MustCompile(`(https?://|nats://|tls://)[^/\s@'"<>]+@|(://)[^/\s@:'"<>]*:[^/\s@'"<>]+@`)
)

// Text masks the values of this process's secret-looking variables, the
// credentials in URLs, and tokens of well-known shapes.
func Text(text string) string {
	for _, value := range secretsIn(os.Environ()) {
		if !isPlain(value) {
			text = strings.ReplaceAll(text, value, Mask)
		}
	}
	text = userinfo.ReplaceAllString(text, "${1}${2}"+Mask+"@")
	return secret.Mask(text, Mask)
}

// Values masks the value of each of some variables, whatever its name.
func Values(text string, variables []string) string {
	for _, variable := range variables {
		_, value, _ := strings.Cut(variable, "=")
		if len(value) >= minSecret {
			text = strings.ReplaceAll(text, value, Mask)
		}
	}
	return text
}

// ForCommands returns Text for the output of commands that were granted some variables.
// It also masks their secrets that are plain words, but for those which isPublic says that the project itself uses.
func ForCommands(granted []string, isPublic func(word string) bool) func(string) string {
	var words []string
	for _, value := range secretsIn(granted) {
		if isPlain(value) && !isPublic(value) {
			words = append(words, value, Mask)
		}
	}
	masker := strings.NewReplacer(words...)
	return func(text string) string { return masker.Replace(Text(text)) }
}

// secretsIn returns the values of those variables whose names say that they hold a secret.
func secretsIn(variables []string) []string {
	var values []string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if len(value) >= minSecret && secretName.MatchString(name) && !aboutSecret.MatchString(name) && !isPath(value) {
			values = append(values, value)
		}
	}
	return values
}

func isPlain(value string) bool { return len(value) <= maxPlain && plainWords.MatchString(value) }

// isPath reports whether a value names a file, as that of GOOGLE_APPLICATION_CREDENTIALS does.
func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}
