// Package secret recognises credentials by their well-known shapes, such as GitHub's "ghp_" followed by thirty or more letters and digits.
// It knows nothing of the values on this machine, and so it misses a password that has no such shape.
package secret

import "regexp"

var shapes = regexp.MustCompile(`\b(?:` +
	`gh[pousr]_[A-Za-z0-9]{30,}|github_pat_[A-Za-z0-9_]{30,}` + // GitHub
	`|glpat-[A-Za-z0-9_-]{20,}` + // GitLab
	`|sk-(?:ant-|proj-)[A-Za-z0-9_-]{20,}|sk-[A-Za-z0-9]{32,}` + // Anthropic, OpenAI
	`|(?:AKIA|ASIA)[A-Z0-9]{16}\b` + // AWS
	`|AIza[A-Za-z0-9_-]{35}` + // Google
	`|xox[abprs]-[A-Za-z0-9-]{20,}` + // Slack
	`)|-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[A-Za-z0-9+/=\s]{40,}`)

// Find returns every credential in text.
func Find(text string) []string { return shapes.FindAllString(text, -1) }

// Mask replaces every credential in text.
func Mask(text, with string) string { return shapes.ReplaceAllLiteralString(text, with) }
