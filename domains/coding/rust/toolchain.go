package rust

import (
	"cmp"
	"context"
	"errors"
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

var (
	// A channel is a name and never a path, which rustup would run.
	channelName = regexp.MustCompile(`^\w[\w.-]*$`)
	channelLine = regexp.MustCompile(`(?m)^\s*(?:channel\s*=\s*["'](\w[\w.-]*)["'].*|(\w[\w.-]*)\s*)$`)
	numbered    = regexp.MustCompile(`^\d+\.\d+(\.\d+)?`)
)

// foldersAbove returns a folder of the tree and those that hold it, innermost first.
func foldersAbove(dir string) []string {
	dirs := []string{path.Clean(dir)}
	for dirs[len(dirs)-1] != "." {
		dirs = append(dirs, path.Dir(dirs[len(dirs)-1]))
	}
	return dirs
}

// pinnedChannel returns the toolchain that a project's rust-toolchain file names, or "".
func pinnedChannel(files domain.Files, dir string) string {
	for _, above := range foldersAbove(dir) {
		text := cmp.Or(files.Text(path.Join(above, "rust-toolchain")), files.Text(path.Join(above, "rust-toolchain.toml")))
		if pinned := channelLine.FindStringSubmatch(text); pinned != nil {
			return cmp.Or(pinned[1], pinned[2])
		}
	}
	return ""
}

func (l *layout) pinsNightly() bool {
	return strings.HasPrefix(pinnedChannel(l.files, l.dir), "nightly")
}

// toolchain is an installed one.
type toolchain struct{ root, version string }

func rustc(ctx context.Context, channel, argument string) (string, error) {
	cmd := exec.CommandContext(ctx, "rustc", argument)
	cmd.Dir = "/"
	cmd.Env = append(os.Environ(), "RUSTUP_AUTO_INSTALL=0")
	if channel != "" {
		cmd.Env = append(cmd.Env, "RUSTUP_TOOLCHAIN="+channel)
	}
	if home := rustupBeside(cmd.Path); home != "" {
		cmd.Env = append(cmd.Env, "RUSTUP_HOME="+home)
	}
	out, err := language.Ask(cmd)
	return strings.TrimSpace(string(out)), err
}

// rustupBeside returns the rustup folder that was installed with a program, if the user's home has no toolchains of its own.
func rustupBeside(program string) string {
	if os.Getenv("RUSTUP_HOME") != "" || exists(filepath.Join(os.Getenv("HOME"), ".rustup", "toolchains")) {
		return ""
	}
	beside := filepath.Join(program, "..", "..", "..", ".rustup")
	if !exists(filepath.Join(beside, "toolchains")) {
		return ""
	}
	return beside
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func askToolchain(ctx context.Context, channel string) (found toolchain, err error) {
	found.root, err = rustc(ctx, channel, "--print=sysroot")
	if err != nil {
		return found, err
	}
	found.version, err = rustc(ctx, channel, "--version")
	return found, err
}

// findToolchain returns the toolchain with a name, or the default one if that is the version which the name stands for.
func findToolchain(ctx context.Context, channel string) (toolchain, error) {
	if !channelName.MatchString(channel) {
		return toolchain{}, fmt.Errorf("%q is not the name of a toolchain", channel)
	}
	found, err := askToolchain(ctx, channel)
	number := numbered.FindString(channel)
	if err != nil && number != "" {
		found, err = askToolchain(ctx, "")
	}
	if err != nil {
		return found, err
	}
	// A rustc that is not rustup's answers to every name.
	kind, _, _ := strings.Cut(channel, "-")
	installed := numbered.FindString(strings.TrimPrefix(found.version, "rustc "))
	isOtherNumber := number != "" && !strings.HasPrefix(installed+".", number+".")
	isOtherKind := (kind == "nightly" || kind == "beta") && !strings.Contains(found.version, kind)
	if isOtherNumber || isOtherKind {
		return found, fmt.Errorf("the installed toolchain is %s", found.version)
	}
	return found, nil
}

// projectToolchain takes the one that the project pins if it is installed, and otherwise the default.
func projectToolchain(ctx context.Context, p domain.Project) (toolchain, error) {
	pinned := pinnedChannel(p.Files, p.Dir)
	channels := []string{pinned}
	if strings.HasPrefix(pinned, "nightly-") {
		// Code for a nightly compiler is more likely to build with another of them than with a stable one.
		channels = append(channels, "nightly")
	}
	for _, channel := range channels {
		found, err := findToolchain(ctx, channel)
		if err == nil {
			return found, nil
		}
	}
	found, err := askToolchain(ctx, "")
	if err != nil {
		return found, fmt.Errorf("there is no working rustc on the PATH (%w). Install Rust from https://rustup.rs, then run pawl doctor", err)
	}
	return found, nil
}

// systemFolders are on the PATH of every command in the sandbox.
var systemFolders = []string{"/usr/local/bin", "/usr/bin", "/bin"}

// missingProgram says which of cargo and the linker is in none of some folders.
func missingProgram(folders []string, config string) error {
	has := func(program string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return exists(filepath.Join(folder, program)) })
	}
	if !has("cargo") {
		return errors.New("rustc is installed and cargo is not. Run rustup component add cargo, or install your system's cargo package")
	}
	var settings struct {
		Build  struct{ Target any }
		Target map[string]struct{ Linker string }
	}
	// If the file does not parse, cargo will say so.
	_ = language.TOML.Decode(config, &settings)
	linker := settings.Target[host().triple].Linker
	switch {
	case linker == "" && strings.Contains(config, "linker"), settings.Build.Target != nil, strings.Contains(linker, "/"), linker == "rust-lld":
		// Only cargo can tell which linker this comes to.
		return nil
	case linker != "" && !has(linker):
		return fmt.Errorf("the linker %s, which .cargo/config.toml names, is not installed. Install it, then run pawl doctor", linker)
	case linker == "" && !has("cc"):
		return errors.New("there is no linker for Rust: cc is not installed. Install a C compiler, such as gcc, then run pawl doctor")
	default:
		return nil
	}
}

func locate(ctx context.Context, p domain.Project) (domain.Installation, error) {
	found, err := projectToolchain(ctx, p)
	if err != nil {
		return domain.Installation{}, err
	}
	programs := filepath.Join(found.root, "bin")
	// The operator can grant any folder of their own PATH, so a program there is not known to be missing.
	err = missingProgram(slices.Concat([]string{programs}, systemFolders, filepath.SplitList(os.Getenv("PATH"))), cargoConfig(p.Files, p.Dir))
	if err != nil {
		return domain.Installation{}, err
	}
	needs := []string{p.Dir, fetchConfig(p, "")}
	for _, name := range p.Files.Paths {
		if language.Named(name, "Cargo.toml", "Cargo.lock") {
			needs = append(needs, name, p.Files.ID(name))
		}
	}
	env := []string{
		"CARGO_HOME=" + p.Store, "CARGO_NET_OFFLINE=true", "CARGO_TERM_COLOR=never", "CARGO_PROFILE_DEV_DEBUG=false",
		// Cargo trusts modification times, so a target folder serves one checkout only. And each
		// project has its own, as it does by hand, or else a test could find another project's program or library there.
		"CARGO_TARGET_DIR=" + filepath.Join(p.Scratch, language.Key(p.Dir)),
	}
	return domain.Installation{
		Version:       found.version,
		Path:          []string{programs},
		Grant:         domain.Grant{ReadOnly: []string{found.root}, Env: env},
		Needs:         language.Key(needs...),
		Setup:         func(ctx context.Context, site domain.Site) error { return fetch(ctx, site, p) },
		Install:       lockOnce(p),
		BaseAddresses: func() []string { return sourceAddresses(p.Base) },
		Generated:     []string{path.Join(p.Dir, "Cargo.lock")},
	}, nil
}

// lockOnce returns the step that gives a project with no lock file one, or nil. Without it, cargo would resolve the
// dependencies anew for every check and every repeat, since each starts from a clean checkout.
func lockOnce(p domain.Project) func(context.Context, domain.Site) error {
	if p.Files.Has(path.Join(p.Dir, "Cargo.lock")) || !p.Files.Has(path.Join(p.Dir, "Cargo.toml")) {
		return nil
	}
	return func(ctx context.Context, site domain.Site) error {
		// If cargo fails here, it does so again in the check, which reports why.
		_, err := site.Run(ctx, domain.Command{Argv: []string{"cargo", "generate-lockfile"}, Dir: p.Dir})
		return err
	}
}
