package rust

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// A channel's name, and never a path, which rustup would run.
var channel = regexp.MustCompile(`(?m)^(?:channel *= *")?(\w[\w.-]*)"?\s*$`)

func rustc(ctx context.Context, toolchain string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "rustc", args...)
	cmd.Dir, cmd.Env = "/", append(os.Environ(), "RUSTUP_AUTO_INSTALL=0")
	if toolchain != "" {
		cmd.Env = append(cmd.Env, "RUSTUP_TOOLCHAIN="+toolchain)
	}
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// sysroot takes the toolchain that the project pins if it is installed, and otherwise the default.
func sysroot(ctx context.Context, p domain.Project) (root, toolchain string, err error) {
	if pinned := channel.FindStringSubmatch(p.Files.Text(path.Join(p.Dir, "rust-toolchain.toml")) + p.Files.Text(path.Join(p.Dir, "rust-toolchain"))); pinned != nil {
		if root, err := rustc(ctx, pinned[1], "--print=sysroot"); err == nil {
			return root, pinned[1], nil
		}
	}
	if root, err = rustc(ctx, "", "--print=sysroot"); err != nil {
		return "", "", fmt.Errorf("there is no working rustc on the PATH (%w). Install Rust from https://rustup.rs, then run pawl doctor", err)
	}
	return root, "", nil
}

func locate(ctx context.Context, p domain.Project) (domain.Installation, error) {
	root, toolchain, err := sysroot(ctx, p)
	if err != nil {
		return domain.Installation{}, err
	}
	version, err := rustc(ctx, toolchain, "--version")
	libraries, _ := filepath.Glob(filepath.Join(root, "lib", "rustlib", "*", "lib")) // the tests of a macro crate load std from there
	needs := []string{p.Dir}
	for _, name := range p.Files.Paths {
		if language.Named(name, "Cargo.toml", "Cargo.lock") {
			needs = append(needs, name, p.Files.Text(name))
		}
	}
	return domain.Installation{
		Version: version, Path: []string{filepath.Join(root, "bin")}, Generated: []string{path.Join(p.Dir, "Cargo.lock")},
		Grant: domain.Grant{ReadOnly: []string{root}, Env: []string{
			// Cargo trusts modification times, so a target folder serves one checkout only.
			"CARGO_HOME=" + p.Store, "CARGO_TARGET_DIR=" + p.Scratch, "CARGO_NET_OFFLINE=true", "CARGO_TERM_COLOR=never", "CARGO_PROFILE_DEV_DEBUG=false",
			"LD_LIBRARY_PATH=" + strings.Join(append(libraries, filepath.Join(root, "lib")), ":"),
		}},
		Needs: language.Key(needs...), Setup: func(ctx context.Context, site domain.Site) error { return fetch(ctx, site, p) },
	}, err
}

// The checks report these, where the model can mend them.
var manifestBroken = regexp.MustCompile(`failed to (parse|load) manifest|--> .*Cargo\.toml|manifest path .* does not exist`)

// fetch runs outside the tree, because .cargo/config.toml can name programs for cargo to run.
func fetch(ctx context.Context, site domain.Site, p domain.Project) error {
	if slices.ContainsFunc([]string{"config", "config.toml"}, func(name string) bool {
		return strings.Contains(p.Files.Text(path.Join(p.Dir, ".cargo", name)), "vendored-sources")
	}) {
		return nil
	}
	out, err := site.Run(ctx, domain.Command{
		Argv:  []string{"sh", "-c", `cd && cargo fetch --quiet --manifest-path "$1"`, "sh", path.Join(site.Root, p.Dir, "Cargo.toml")},
		Setup: true, Env: []string{"CARGO_NET_OFFLINE=false", "CARGO_NET_RETRY=1"},
	})
	if err == nil && manifestBroken.MatchString(out.Stderr) {
		return nil
	}
	return language.Fetched(out, err, "run cargo vendor in the workspace")
}
