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

	// These are the ways in which a URL may start.
	webStart  = `(?i:https?|git)://` + hostPattern + `(?::\d+)?/`
	sshStart  = `(?i:ssh)://(?:` + userPattern + `)?` + hostPattern + `(?::\d+)?/`
	fileStart = `(?i:file):///`
	scpStart  = userPattern + hostPattern + `:/?`

	// pathPattern allows little, so that no server can read a path otherwise than an allow-list does.
	pathPattern = `[\w.~+](?:[\w.~+/-]|%20)*`
)

// urlPattern has two groups: all that comes before the path, and the path.
var urlPattern = regexp.MustCompile(`^(` + webStart + `|` + sshStart + `|` + fileStart + `|` + scpStart + `)(` + pathPattern + `)$`)

var errURL = errors.New("it must be like https://HOST/PATH, ssh://USER@HOST/PATH, USER@HOST:PATH or file:///PATH, " +
	"with no .., password or query")

// CleanURL returns a repository's URL in the form that Allows takes. Its error does not repeat the URL, which could hold a secret.
func CleanURL(url string) (string, error) {
	if strings.HasPrefix(url, "/") {
		url = "file://" + url
	}
	parts := urlPattern.FindStringSubmatch(strings.TrimRight(url, "/"))
	if parts == nil || len(url) > 1000 {
		return "", errURL
	}
	start := parts[1]
	rest := parts[2]
	if path.Clean(rest) != rest || slices.Contains(strings.Split(rest, "/"), "..") {
		return "", errURL
	}
	// The case of a user's name matters, and that of a scheme or a host does not.
	if strings.Contains(start, "@") {
		return start + rest, nil
	}
	return strings.ToLower(start) + rest, nil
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
