package rust

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

var registries = []string{"crates.io", "index.crates.io", "static.crates.io"}

// sourceKey matches the keys by which a manifest, a lock file or a configuration says where crates come from.
var sourceKey = regexp.MustCompile(`\b(?:git|source|index|registry|registry-index)\s*=\s*["']([^"'\s]+://[^"'\s]+)`)

// sourceAddresses returns the git repositories and the registries that a tree takes crates from.
func sourceAddresses(files domain.Files) []string {
	var addresses []string
	for _, name := range files.Paths {
		if !language.Named(name, "Cargo.toml", "Cargo.lock") && path.Base(path.Dir(name)) != ".cargo" {
			continue
		}
		for _, match := range sourceKey.FindAllStringSubmatch(files.Text(name), -1) {
			// A lock file names crates.io by this address, which cargo does not call.
			if match[1] != "registry+https://github.com/rust-lang/crates.io-index" {
				addresses = append(addresses, match[1])
			}
		}
	}
	return addresses
}

// configFolder returns the folder of the tree whose .cargo holds the configuration nearest to a project, and that file's text.
func configFolder(files domain.Files, dir string) (folder, text string) {
	for _, above := range foldersAbove(dir) {
		text = cmp.Or(files.Text(path.Join(above, ".cargo/config")), files.Text(path.Join(above, ".cargo/config.toml")))
		if text != "" {
			return above, text
		}
	}
	return ".", ""
}

func cargoConfig(files domain.Files, dir string) string {
	_, text := configFolder(files, dir)
	return text
}

// fetchConfig returns those settings of .cargo/config.toml that say where crates come from, for a tree at some root.
// The rest stays out, because it can name programs for cargo to run. Registries are the base's,
// so that a candidate cannot send the operator's token for one of them to an address of its own.
func fetchConfig(p domain.Project, root string) string {
	var base, tree struct {
		Source, Registries map[string]language.Table
		Patch              map[string]map[string]language.Table
		Resolver           language.Table
	}
	folder, text := configFolder(p.Files, p.Dir)
	// The checks report a file that does not parse.
	_ = language.TOML.Decode(text, &tree)
	_ = language.TOML.Decode(cargoConfig(p.Base, p.Dir), &base)
	only := func(tables map[string]language.Table, keys ...string) map[string]language.Table {
		kept := map[string]language.Table{}
		for name, table := range tables {
			kept[name] = language.Table{}
			for key, value := range table {
				relative, isText := value.(string)
				if isText && slices.Contains([]string{"path", "directory", "local-registry"}, key) && !path.IsAbs(relative) {
					value = path.Join(root, folder, relative)
				}
				if len(keys) == 0 || slices.Contains(keys, key) {
					kept[name][key] = value
				}
			}
		}
		return kept
	}
	patches := language.Table{}
	for registry, crates := range tree.Patch {
		patches[registry] = only(crates)
	}
	settings := language.Table{"source": only(base.Source), "registries": only(base.Registries, "index"), "patch": patches}
	if tree.Resolver != nil {
		settings["resolver"] = tree.Resolver
	}
	// All of this was decoded from TOML, so it can be encoded.
	encoded, _ := toml.Marshal(settings)
	return string(encoded)
}

// isVendored reports whether a configuration takes the crates of crates.io from a folder.
func isVendored(config string) bool {
	var settings struct{ Source map[string]language.Table }
	// If the file does not parse, the checks will say so.
	_ = language.TOML.Decode(config, &settings)
	replacement, _ := settings.Source["crates-io"]["replace-with"].(string)
	return settings.Source[replacement]["directory"] != nil || settings.Source[replacement]["local-registry"] != nil
}

// online returns a cargo command that may use the network. It runs outside the tree, with the given configuration in place of the tree's.
func online(config string, arguments ...string) domain.Command {
	const script = `cd && mkdir -p .cargo && cat > .cargo/config.toml && exec cargo "$@"`
	return domain.Command{
		Argv:  slices.Concat([]string{"sh", "-c", script, "sh"}, arguments),
		Stdin: strings.NewReader(config),
		Setup: true,
		Env:   []string{"CARGO_NET_OFFLINE=false", "CARGO_NET_RETRY=1"},
	}
}

// The checks report these, where the model can mend them.
var manifestBroken = regexp.MustCompile(`failed to (parse|load) manifest|--> .*Cargo\.toml|manifest path .* does not exist`)

func fetch(ctx context.Context, site domain.Site, p domain.Project) error {
	if isVendored(cargoConfig(p.Files, p.Dir)) {
		return nil
	}
	manifest := path.Join(site.Root, p.Dir, "Cargo.toml")
	out, err := site.Run(ctx, online(fetchConfig(p, site.Root), "fetch", "--quiet", "--manifest-path", manifest))
	if err == nil && manifestBroken.MatchString(out.Stderr) {
		return nil
	}
	return language.Fetched(out, err, "run cargo vendor in the workspace")
}
