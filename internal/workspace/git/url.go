package git

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	hostPattern = `[A-Za-z0-9][A-Za-z0-9.-]*`
	userPattern = `[A-Za-z0-9_][\w.-]*@`
)

// Little is allowed in a path, so that no server can read it otherwise than an allow-list does.
var urlPattern = regexp.MustCompile(`^((?i:https?|git)://` + hostPattern + `(?::\d+)?/|(?i:ssh)://(?:` + userPattern + `)?` + hostPattern + `(?::\d+)?/|(?i:file):///|` +
	userPattern + hostPattern + `:/?)([\w.~+](?:[\w.~+/-]|%20)*)$`)

var errURL = errors.New("it must be like https://HOST/PATH, ssh://USER@HOST/PATH, USER@HOST:PATH or file:///PATH, with no .., password or query")

// CleanURL returns a repository's URL in the form that Allows takes. Its error does not repeat the URL, which could hold a secret.
func CleanURL(url string) (string, error) {
	if strings.HasPrefix(url, "/") {
		url = "file://" + url
	}
	parts := urlPattern.FindStringSubmatch(strings.TrimRight(url, "/"))
	if parts == nil || len(url) > 1000 || path.Clean(parts[2]) != parts[2] || slices.Contains(strings.Split(parts[2], "/"), "..") {
		return "", errURL
	}
	if strings.Contains(parts[1], "@") {
		return parts[0], nil
	}
	return strings.ToLower(parts[1]) + parts[2], nil
}

// CleanPattern is CleanURL for a URL whose path may have * for part of a name, and ** for any depth.
func CleanPattern(pattern string) (string, error) {
	// No host can have a ~, so a wildcard there is refused.
	const star = "~STAR~"
	clean, err := CleanURL(strings.ReplaceAll(pattern, "*", star))
	if err != nil {
		return "", fmt.Errorf("%w. Only its path may have * or **", err)
	}
	return strings.ReplaceAll(clean, star, "*"), nil
}

// Allows reports whether a clean URL matches one of the patterns.
func Allows(patterns []string, url string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		clean, err := CleanPattern(pattern)
		return err == nil && doublestar.MatchUnvalidated(clean, url)
	})
}
