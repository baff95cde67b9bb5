package prompt

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

//go:embed stock
var embedded embed.FS

// ManifestFile lists a bundle's sections with their hashes.
const ManifestFile = "manifest.toml"

const maxFile = 256 << 10

// Bundle is a folder of libraries, as it stands.
type Bundle struct {
	Libraries
	folder fs.FS
}

// Open reads the bundle in a folder, or the built-in one if dir is empty.
func Open(dir string) (Bundle, error) {
	const faulty = "the bundle %s is faulty:\n%w"
	b := Bundle{folder: os.DirFS(dir)}
	if dir == "" {
		// Sub fails only for a name that is not a valid path.
		b.folder, _ = fs.Sub(embedded, "stock")
	}
	files, err := b.readSections()
	if err != nil {
		return b, fmt.Errorf(faulty, dir, err)
	}
	b.Libraries, err = Parse(files)
	if err != nil {
		return b, fmt.Errorf(faulty, dir, err)
	}
	return b, nil
}

// readSections returns the text of each section's file, by its path.
func (b Bundle) readSections() (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(b.folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && strings.Contains(name, "/"):
			// A library has no folders within it.
			return fs.SkipDir
		case entry.IsDir() || !isSectionFile(name):
			return nil
		}
		files[name], err = b.read(name)
		if len(files[name]) > maxFile {
			return fmt.Errorf("%s is over the limit of %d KiB", name, maxFile>>10)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("missing section: it holds no LIBRARY/NAME.md")
	}
	return files, nil
}

func isSectionFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return path.Ext(base) == ".md" && base != "readme.md" && base[0] != '.'
}

// read returns a file's text without a byte-order mark or CRLF, so that its hash is the same on every system.
func (b Bundle) read(name string) (string, error) {
	data, err := fs.ReadFile(b.folder, name)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), err
}

// Load returns the built-in libraries under those of the bundle in dir, which must agree with its manifest.
func Load(dir string) (Libraries, error) { return LoadOver(nil, dir) }

// LoadOver is Load with a domain's sections between the two.
func LoadOver(sections map[string]string, dir string) (Libraries, error) {
	stock, errStock := Open("")
	middle, errMiddle := Parse(sections)
	lower := middle.over(stock.Libraries)
	if err := errors.Join(errStock, errMiddle); err != nil {
		return lower, err
	}
	if dir == "" {
		return lower, stock.verify()
	}
	own, err := Open(dir)
	if err != nil {
		return Libraries{}, err
	}
	if err := own.verify(); err != nil {
		const differs = "the bundle %s differs from its manifest. If that is meant, run pawl prompts manifest on it:\n%w"
		return Libraries{}, fmt.Errorf(differs, dir, err)
	}
	return own.over(lower), nil
}

type manifest struct {
	Format   int     `toml:"format"`
	Sections []entry `toml:"section"`
}

type entry struct {
	ID      string           `toml:"id"`
	Version int              `toml:"version"`
	Hash    contracts.Digest `toml:"hash"`
}

func (b Bundle) entries() (entries []entry) {
	for _, s := range b.sections {
		entries = append(entries, entry{s.ID, s.Version, contracts.DigestOf([]byte(s.text))})
	}
	return entries
}

// Manifest returns what the bundle's ManifestFile should hold.
func (b Bundle) Manifest() ([]byte, error) {
	return toml.Marshal(manifest{Format: contracts.Format, Sections: b.entries()})
}

// verify returns an error that names each way in which the bundle differs from its manifest. It need not have one.
func (b Bundle) verify() error {
	text, err := b.read(ManifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", ManifestFile, err)
	}
	var listed manifest
	if err := toml.Unmarshal([]byte(text), &listed); err != nil {
		return fmt.Errorf("%s: %w", ManifestFile, err)
	}
	faults := []error{contracts.CheckFormat(ManifestFile, listed.Format)}
	for _, e := range b.entries() {
		if !slices.Contains(listed.Sections, e) {
			faults = append(faults, fmt.Errorf("%s is stale for %s", ManifestFile, e.ID))
		}
	}
	for _, e := range listed.Sections {
		if !slices.ContainsFunc(b.sections, func(s section) bool { return s.ID == e.ID }) {
			faults = append(faults, fmt.Errorf("missing section %s", e.ID))
		}
	}
	return errors.Join(faults...)
}
