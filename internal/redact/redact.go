// Package redact removes secrets from text before it is stored, logged or sent to a model.
package redact

import (
	"os"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/secret"
)

const (
	// Mask stands in for a secret.
	Mask = "[redacted]"
	// Shorter values are too likely to be ordinary words.
	minSecret = 8
)

var (
	secretName = regexp.MustCompile(`(?i)(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|PAT)($|_)`)
	userinfo   = regexp.MustCompile(`(https?://|nats://|tls://)[^/\s@'"<>]+@|(://)[^/\s@:'"<>]*:[^/\s@'"<>]+@`)
)

// Text masks the values of this process's secret-looking variables, the
// credentials in URLs, and tokens of well-known shapes.
func Text(text string) string {
	text = Variables(text)
	text = userinfo.ReplaceAllString(text, "${1}${2}"+Mask+"@")
	return secret.Mask(text, Mask)
}

// Variables masks only the values of this process's secret-looking variables.
func Variables(text string) string {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if len(value) >= minSecret && secretName.MatchString(name) {
			text = strings.ReplaceAll(text, value, Mask)
		}
	}
	return text
}
