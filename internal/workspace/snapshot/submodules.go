package snapshot

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// source is a repository that commits are copied from.
type source struct {
	git git.Runner
	// workTree is the top of its checkout, if it has one on this machine.
	workTree string
	// url is what a relative address in its .gitmodules starts from.
	url string
}

// importer copies commits into the store, with the files of their submodules in place of the links to them.
// A submodule's commit comes from the user's own copy, or else from the address that the base gives for it.
type importer struct {
	store *Store
	// allows says whether an address may be called.
	allows func(url string) bool
	// addresses holds those that the base gave, by the submodule's folder. Once it is frozen, no other is called.
	addresses map[string]string
	frozen    bool
	// copied holds each submodule's commit that has been tried, so that a second tree does not fetch it again.
	copied map[string]imported
}

// imported is the files of a commit.
type imported struct {
	entries map[string]Entry
	size    tally
	// missing holds the commit of each submodule that could not be had, by its folder.
	missing map[string]string
}

func (s *Store) newImporter(allows func(url string) bool) *importer {
	return &importer{store: s, allows: allows, addresses: map[string]string{}, copied: map[string]imported{}}
}

// importCommit copies the part of a commit that lies under a prefix. At is the folder of the workspace that those files go in.
func (im *importer) importCommit(ctx context.Context, from source, commit, prefix, at string) (imported, error) {
	result := imported{entries: map[string]Entry{}, missing: map[string]string{}}
	id, err := from.git.Line(ctx, "rev-parse", "--verify", commit+":"+prefix)
	if err != nil {
		return result, err
	}
	records, err := from.git.Fields(ctx, "ls-tree", "-r", "-z", "--long", "--full-tree", id)
	if err != nil {
		return result, err
	}
	links := map[string]string{}
	for _, record := range records {
		// A record has a mode, a type, an id and a size, and then the path.
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		if fields[0] == ModeSubmodule {
			links[name] = fields[2]
			continue
		}
		size, _ := strconv.ParseInt(fields[3], 10, 64)
		if err := result.size.count(name, size); err != nil {
			return result, err
		}
		result.entries[path.Join(at, name)] = Entry{Mode: fields[0], Object: fields[2]}
	}
	if err := im.store.copyTree(ctx, from.git, id); err != nil {
		return result, err
	}
	for _, name := range slices.Sorted(maps.Keys(links)) {
		module := readSubmodule(ctx, from, commit, prefix+name)
		module.commit = links[name]
		module.at = path.Join(at, name)
		result.add(module, im.importSubmodule(ctx, from, module))
	}
	return result, ctx.Err()
}

// add takes in a submodule's files. One that would take the workspace past its limits counts as missing.
func (i *imported) add(module submodule, inner imported) {
	if i.size.bytes+inner.size.bytes > MaxBytes || i.size.files+inner.size.files > MaxFiles {
		i.missing[module.at] = module.commit
		return
	}
	i.size.bytes += inner.size.bytes
	i.size.files += inner.size.files
	maps.Copy(i.entries, inner.entries)
	maps.Copy(i.missing, inner.missing)
}

// submodule is a link to a commit, and what .gitmodules says of it.
type submodule struct {
	name, path, url string
	commit, at      string
}

func readSubmodule(ctx context.Context, from source, commit, dir string) submodule {
	// A commit may have a link and no .gitmodules.
	records, _ := from.git.Fields(ctx, "config", "-z", "--list", "--blob", commit+":.gitmodules")
	module := submodule{path: dir}
	values := map[string]string{}
	for _, record := range records {
		key, value, _ := strings.Cut(record, "\n")
		values[key] = value
		if strings.HasSuffix(key, ".path") && path.Clean(value) == dir {
			module.name = strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		}
	}
	// Git does not clone a submodule whose update is "none" either.
	if values["submodule."+module.name+".update"] != "none" {
		module.url = resolveAddress(from.url, values["submodule."+module.name+".url"])
	}
	return module
}

// resolveAddress takes an address that starts with dots as relative to that of the outer repository.
func resolveAddress(outer, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	outer = strings.TrimRight(outer, "/") + "/"
	for _, part := range strings.Split(address, "/") {
		switch part {
		case ".", "":
		case "..":
			// In user@host:repo, it is a colon that comes before the last part.
			withoutSeparator := outer[:max(len(outer)-1, 0)]
			outer = outer[:strings.LastIndexAny(withoutSeparator, "/:")+1]
		default:
			outer += part + "/"
		}
	}
	return strings.TrimSuffix(outer, "/")
}

// importSubmodule returns a submodule's files, or else a result that lists it as missing.
func (im *importer) importSubmodule(ctx context.Context, from source, module submodule) imported {
	if !im.frozen {
		im.addresses[module.at] = module.url
	}
	key := module.commit + " " + module.at
	result, tried := im.copied[key]
	if tried {
		return result
	}
	result, err := im.findAndImport(ctx, from, module)
	if err != nil {
		result = imported{missing: map[string]string{module.at: module.commit}}
	}
	im.copied[key] = result
	return result
}

func (im *importer) findAndImport(ctx context.Context, from source, module submodule) (result imported, err error) {
	for _, own := range ownCopies(ctx, from, module) {
		if _, err := own.git.Line(ctx, "cat-file", "-e", module.commit+"^{commit}"); err == nil {
			return im.importCommit(ctx, own, module.commit, "", module.at)
		}
	}
	url, err := git.CleanURL(im.addresses[module.at])
	if err != nil {
		return result, err
	}
	if !im.allows(url) {
		return result, fmt.Errorf("%s is not allowed", url)
	}
	err = git.Fetched(ctx, url, module.commit, func(ctx context.Context, repository git.Runner, commit string) (err error) {
		result, err = im.importCommit(ctx, source{git: repository, url: url}, commit, "", module.at)
		return err
	})
	return result, err
}

// ownCopies returns the places where git keeps a submodule that the user has cloned.
func ownCopies(ctx context.Context, from source, module submodule) (copies []source) {
	if from.workTree == "" {
		return nil
	}
	workTree := filepath.Join(from.workTree, module.path)
	dirs := []string{filepath.Join(workTree, ".git")}
	common, err := from.git.Line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err == nil && filepath.IsLocal(module.name) {
		dirs = append(dirs, filepath.Join(common, "modules", module.name))
	}
	for _, dir := range dirs {
		// The submodule may have no checkout now, so git is given a folder that does exist.
		copies = append(copies, source{git: git.User("/").In("/").With("GIT_DIR=" + dir), workTree: workTree, url: module.url})
	}
	return copies
}

// missingSubmodules returns what a workspace says of the given folders.
func missingSubmodules(dirs []string) *contracts.Submodules {
	if len(dirs) == 0 {
		return nil
	}
	slices.Sort(dirs)
	return &contracts.Submodules{Missing: lists.First(dirs, contracts.MaxMissingSubmodules)}
}
