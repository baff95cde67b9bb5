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

func (c *compilation) output(extension string) string { return stem(c.main) + extension }

func (c *compilation) copyTo(w io.Writer, name string) {
	// Opening a pipe would wait for ever.
	if info, err := c.site.Files.Stat(name); err != nil || !info.Mode().IsRegular() {
		return
	}
	if file, err := c.site.Files.Open(name); err == nil {
		defer file.Close()
		_, _ = io.Copy(w, file) // what cannot be read leaves its keys unresolved
	}
}

func (c *compilation) lines(name string, take func(string)) {
	lines := &sense.Lines{Take: func(line []byte) { take(string(line)) }}
	c.copyTo(lines, name)
	lines.Flush()
}

func (c *compilation) read(name string) string {
	var document sense.Document
	c.copyTo(&document, name)
	data, _ := document.Bytes() // one that is too large is left to TeX
	return string(data)
}

// recorded returns the workspace's files of some kinds that TeX read or wrote.
func (c *compilation) recorded(direction string, extensions ...string) []string {
	found := map[string]bool{}
	c.lines(c.output(".fls"), func(line string) {
		if name, is := strings.CutPrefix(line, direction+" "); is && !path.IsAbs(name) && (len(extensions) == 0 || slices.Contains(extensions, path.Ext(name))) {
			found[path.Join(c.check.Dir, name)] = true
		}
	})
	return slices.Sorted(maps.Keys(found))
}

var definition = regexp.MustCompile(`^\s*\\(newlabel|bibcite|entry)\{([^}]*)\}`)

// resolved returns the keys that TeX itself saw defined.
func (c *compilation) resolved() map[string]map[string]bool {
	defined := map[string]map[string]bool{missingCitation: {}, brokenReference: {}}
	for _, name := range append(c.recorded("OUTPUT", ".aux"), c.recorded("INPUT", ".bbl")...) {
		c.lines(name, func(line string) {
			if found := definition.FindStringSubmatch(line); found != nil && found[1] == "newlabel" {
				defined[brokenReference][found[2]] = true
			} else if found != nil {
				defined[missingCitation][found[2]] = true
			}
		})
	}
	return defined
}
