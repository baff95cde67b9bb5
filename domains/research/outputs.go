package research

import (
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/sense"
)

// output returns the path of the file with an extension that TeX writes beside the document.
func (c *compilation) output(extension string) string { return stem(c.main) + extension }

// copyTo writes out a file of the site. One that cannot be read counts as empty, which leaves its keys unresolved.
func (c *compilation) copyTo(w io.Writer, name string) {
	// Opening a pipe would wait for ever.
	info, err := c.site.Files.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := c.site.Files.Open(name)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = io.Copy(w, file)
}

func (c *compilation) eachLine(name string, take func(string)) {
	lines := &sense.Lines{Take: func(line []byte) { take(string(line)) }}
	c.copyTo(lines, name)
	lines.Flush()
}

func (c *compilation) read(name string) string {
	var document sense.Document
	c.copyTo(&document, name)
	data, _ := document.Bytes() // A file that is too large is left to TeX.
	return string(data)
}

// recorded returns the site's files that TeX says it read, for the direction "INPUT", or wrote, for "OUTPUT".
// If extensions are given, it returns only the files that have one of them.
func (c *compilation) recorded(direction string, extensions ...string) []string {
	found := map[string]bool{}
	c.eachLine(c.output(".fls"), func(line string) {
		name, hasDirection := strings.CutPrefix(line, direction+" ")
		hasExtension := len(extensions) == 0 || slices.Contains(extensions, path.Ext(name))
		if hasDirection && hasExtension && !path.IsAbs(name) {
			found[path.Join(c.check.Dir, name)] = true
		}
	})
	return slices.Sorted(maps.Keys(found))
}

var definition = regexp.MustCompile(`^\s*\\(newlabel|bibcite|entry)\{([^}]*)\}`)

// resolved returns the keys that TeX itself saw defined.
func (c *compilation) resolved() keySet {
	defined := newKeySet()
	for _, name := range slices.Concat(c.recorded("OUTPUT", ".aux"), c.recorded("INPUT", ".bbl")) {
		c.eachLine(name, func(line string) {
			found := definition.FindStringSubmatch(line)
			if found == nil {
				return
			}
			class := missingCitation
			if found[1] == "newlabel" {
				class = brokenReference
			}
			defined[class][found[2]] = true
		})
	}
	return defined
}
