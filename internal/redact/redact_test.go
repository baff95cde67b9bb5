package redact_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/redact"
)

func TestText(t *testing.T) {
	t.Setenv("DEPLOY_TOKEN", "decoy-deploy-value")
	t.Setenv("KEYBOARD_LAYOUT", "international")
	t.Setenv("SHORT_KEY", "the")
	for text, want := range map[string]string{
		"sent decoy-deploy-value twice":             "sent [redacted] twice",
		"the international layout":                  "the international layout",
		"https://me:decoy@git.example.com/shop.git": "https://[redacted]@git.example.com/shop.git",
		"https://decoy@git.example.com/shop.git":    "https://[redacted]@git.example.com/shop.git",
		"postgres://me:decoy@db/shop":               "postgres://[redacted]@db/shop",
		"ssh://git@example.com/shop":                "ssh://git@example.com/shop",
		"https://example.com/mod@v1.2.3":            "https://example.com/mod@v1.2.3",
		"key=ghp_" + strings.Repeat("x", 36) + ";":  "key=[redacted];",
		"task-" + strings.Repeat("x", 40):           "task-" + strings.Repeat("x", 40),
	} {
		assert.Equal(t, want, redact.Text(text))
	}
}

func TestAVariableThatHoldsNoRealSecretMasksNothing(t *testing.T) {
	for name, value := range map[string]string{
		"POSTGRES_PASSWORD":              "postgres",
		"MINIO_ROOT_PASSWORD":            "minioadmin",
		"DB_PASSWORD":                    "Password123",
		"OPENAI_API_KEY":                 "test-key",
		"CACHE_KEY_PREFIX":               "shop-v2-eu-west",
		"GOOGLE_APPLICATION_CREDENTIALS": t.TempDir(),
	} {
		t.Setenv(name, value)
		assert.Equal(t, "it is "+value, redact.Text("it is "+value), name)
	}
}

func TestAGrantedWordIsMaskedUnlessTheProjectUsesIt(t *testing.T) {
	granted := []string{"POSTGRES_PASSWORD=postgres", "ADMIN_PASSWORD=swordfish", "LANGUAGE=esperanto"}
	mask := redact.ForCommands(granted, func(word string) bool { return word == "postgres" })
	assert.Equal(t, "postgres [redacted] esperanto", mask("postgres swordfish esperanto"))
}
