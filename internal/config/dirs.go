package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Dirs says where Pawl keeps things. All paths are absolute.
type Dirs struct {
	// Home holds what must last: goals, blobs and the ledger.
	Home string
	// Cache holds what can be made again.
	Cache string
	// File is the operator's settings.
	File string
}

// FindDirs follows PAWL_HOME and the XDG base directory specification.
func FindDirs() (Dirs, error) {
	home := os.Getenv("HOME")
	under := func(variable, otherwise string) string {
		// The specification says to ignore a relative path.
		if base := os.Getenv(variable); filepath.IsAbs(base) {
			return filepath.Join(base, "pawl")
		}
		return filepath.Join(home, otherwise, "pawl")
	}
	d := Dirs{
		Home: under("XDG_STATE_HOME", ".local/state"), Cache: under("XDG_CACHE_HOME", ".cache"),
		File: filepath.Join(under("XDG_CONFIG_HOME", ".config"), "config.toml"),
	}
	var err error
	if chosen := os.Getenv("PAWL_HOME"); chosen != "" {
		d.Home, err = filepath.Abs(chosen)
	}
	if !filepath.IsAbs(d.File) {
		d.File = ""
	}
	if err == nil && (!filepath.IsAbs(d.Home) || !filepath.IsAbs(d.Cache)) {
		err = errors.New("HOME is not set: set it, or both PAWL_HOME and XDG_CACHE_HOME")
	}
	return d, err
}

// Create makes the home and the cache, and resolves the links in their paths.
func (d Dirs) Create() (Dirs, error) {
	for _, dir := range []*string{&d.Home, &d.Cache} {
		made, err := makeFolder(*dir)
		if err != nil {
			return d, fmt.Errorf("%w: point PAWL_HOME and XDG_CACHE_HOME at folders that you can write", err)
		}
		*dir = made
	}
	return d, nil
}

// makeFolder returns the folder's real path.
func makeFolder(name string) (string, error) {
	if err := os.MkdirAll(name, 0o700); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}
