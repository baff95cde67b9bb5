package git

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAllowLists(t *testing.T) {
	patterns := []string{"https://Git.Example.com/team/*", "git@git.example.com:ops/**", "/srv/git/*.git"}
	for url, allowed := range map[string]bool{
		"https://git.example.com/team/shop.git":     true,
		"HTTPS://GIT.example.com/team/shop/":        true,
		"git@git.example.com:ops/a/b.git":           true,
		"file:///srv/git/a.git":                     true,
		"/srv/git/a.git":                            true,
		"https://git.example.com/team/a/b":          false,
		"https://git.example.com/team/..":           false,
		"https://git.example.com/team/%2e%2e":       false,
		"https://git.example.com/team/a?x=/":        false,
		"https://git.example.com.other.test/team/a": false,
		"https://git.example.com@other.test/team/a": false,
		"https://me:secret@git.example.com/team/a":  false,
		"http://git.example.com/team/a":             false,
		"git@git.example.com:ops/../root":           false,
		"git@git.example.com:ops/a\n":               false,
		"/srv/git/../a.git":                         false,
		"ext::git@git.example.com:ops/a":            false,
		"-u@git.example.com:ops/a":                  false,
		"":                                          false,
	} {
		clean, err := CleanURL(url)
		assert.Equal(t, allowed, err == nil && Allows(patterns, clean), url)
	}
	for _, pattern := range []string{"*", "https://*/team/a", "https://*.example.com/a", "https://git.example.com*", "git@*:a"} {
		_, err := CleanPattern(pattern)
		assert.Error(t, err, pattern)
	}
}
