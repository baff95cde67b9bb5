package rust

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// probeText is a block that makes a folder the first time that it runs, which works in any process that a test starts.
// It needs nothing of the crate, which may be no_std or forbid unsafe code, and it gives no lint a cause.
// Its option_env! puts the probe's name into the compiler's dep-info, and so shows whether a #[cfg] has left the probe out.
const probeText = `{ extern crate std as pawl_std; ` +
	`let _ = pawl_std::option_env!("%[2]s"); ` +
	`static PAWL_RAN: pawl_std::sync::atomic::AtomicBool = pawl_std::sync::atomic::AtomicBool::new(false); ` +
	`if !PAWL_RAN.swap(true, pawl_std::sync::atomic::Ordering::Relaxed) { ` +
	`let _ = pawl_std::fs::create_dir(r###"%[1]s/%[2]s"###).is_ok(); } } `

// probedFile is a source file, with a site for each of the wanted lines that can run.
type probedFile struct {
	path   string
	source *syntax.File
	sites  map[int]probeSite
	// prefix starts the name of each of its probes.
	prefix string
}

func newProbedFile(wanted contracts.FileLines, text, prefix string) probedFile {
	file := probedFile{path: wanted.Path, source: grammar.Parse(text), sites: map[int]probeSite{}, prefix: prefix}
	all := findSites(file.source)
	for _, line := range wanted.Lines {
		if site, canRun := all[line]; canRun {
			file.sites[line] = site
		}
	}
	return file
}

func (f probedFile) nameOf(site probeSite) string { return fmt.Sprint(f.prefix, site.before) }

// linesWhose returns, in order, the lines whose probes have one of some names.
func (f probedFile) linesWhose(names map[string]bool) (lines []int) {
	for _, line := range slices.Sorted(maps.Keys(f.sites)) {
		if names[f.nameOf(f.sites[line])] {
			lines = append(lines, line)
		}
	}
	return lines
}

// withProbes returns the file's text with probes that leave their marks in a folder. Every line keeps its number.
func (f probedFile) withProbes(folder string) string {
	type insertion struct {
		offset int
		// order puts a closing brace before a probe at the same offset.
		order int
		text  string
	}
	var insertions []insertion
	isDone := map[probeSite]bool{}
	for _, site := range f.sites {
		if isDone[site] {
			continue
		}
		isDone[site] = true
		probe := site.conditions + fmt.Sprintf(probeText, folder, f.nameOf(site))
		if site.wrapUntil > 0 {
			probe = "{ " + probe
			insertions = append(insertions, insertion{offset: f.source.Tokens[site.wrapUntil-1].End, text: " }"})
		}
		insertions = append(insertions, insertion{offset: f.source.Tokens[site.before].Start, order: 1, text: probe})
	}
	slices.SortFunc(insertions, func(a, b insertion) int { return cmp.Or(a.offset-b.offset, a.order-b.order) })

	var text strings.Builder
	done := 0
	for _, next := range insertions {
		text.WriteString(f.source.Source[done:next.offset] + next.text)
		done = next.offset
	}
	return text.String() + f.source.Source[done:]
}
