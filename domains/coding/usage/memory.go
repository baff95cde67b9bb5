package usage

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

const (
	// maxParsed is the size of the largest file that is read as code. A larger one is generated.
	maxParsed = 2 << 20
	// maxKeptSource bounds the source code whose tokens are kept for one tree.
	maxKeptSource = 8 << 20
	// maxSearches is how often a tree is searched before it is indexed. Each search starts a process, and the index reads all the code.
	maxSearches = 12
	// maxRecalled is how many trees are remembered. A judgement goes back and forth among a few.
	maxRecalled = 4
)

// memory is what has been learnt about one tree.
type memory struct {
	key  uint64
	lock sync.Mutex

	verdicts, suspects, folders map[string]bool
	uses                        map[string][]user
	found                       map[string][]string
	strings                     map[string][]literal
	namings                     map[string]naming
	parsed                      map[string]*syntax.File
	parsedSize                  int
	// index maps each word to the source files that have it. It is nil until searches have become too many.
	index map[string][]string
}

func (m *memory) reset() {
	m.verdicts = map[string]bool{}
	m.suspects = map[string]bool{}
	m.folders = map[string]bool{}
	m.uses = map[string][]user{}
	m.found = map[string][]string{}
	m.strings = map[string][]literal{}
	m.namings = map[string]naming{}
	m.parsed = map[string]*syntax.File{}
	m.parsedSize = 0
	m.index = nil
}

var (
	seed       = maphash.MakeSeed()
	recentLock sync.Mutex
	// recent holds the memories of the last few trees, with the latest last.
	recent []*memory
)

// recall returns the memory of a tree with just these contents, or a new one.
func recall(languages []language.Language, files domain.Files) *memory {
	m := &memory{}
	m.reset()
	if files.ID == nil {
		return m
	}
	for _, l := range languages {
		m.key = maphash.Comparable(seed, link{m.key, l.Name(), ""})
	}
	for _, name := range files.Paths {
		m.key = maphash.Comparable(seed, link{m.key, name, files.ID(name)})
	}

	recentLock.Lock()
	defer recentLock.Unlock()
	at := slices.IndexFunc(recent, func(other *memory) bool { return other.key == m.key })
	if at >= 0 {
		m = recent[at]
		recent = slices.Delete(recent, at, at+1)
	}
	recent = append(recent, m)
	recent = slices.Delete(recent, 0, max(len(recent)-maxRecalled, 0))
	return m
}

// link is one step in the hashing of a tree.
type link struct {
	before   uint64
	name, id string
}

// hold locks the memory, and returns the function that unlocks it. What was learnt from a tree that could not be read is forgotten.
func (t *Tree) hold() (release func()) {
	t.lock.Lock()
	return func() {
		if t.err != nil {
			t.reset()
		}
		t.lock.Unlock()
	}
}

// remembered returns a known answer, or works it out. While it does, the same question gets the zero value, which ends any cycle.
func remembered[V any](answers map[string]V, question string, work func() V) V {
	answer, isKnown := answers[question]
	if !isKnown {
		answers[question] = answer
		answer = work()
		answers[question] = answer
	}
	return answer
}

func (t *Tree) text(name string) string {
	if !t.files.Has(name) {
		return ""
	}
	content, err := t.files.Read(name)
	t.err = cmp.Or(t.err, err)
	return string(content)
}

// parse reads a source file. One that cannot be read as code has no tokens.
func (t *Tree) parse(name string) *syntax.File {
	if file := t.parsed[name]; file != nil {
		return file
	}
	l, _ := t.languageOf(name)
	text := t.text(name)
	if l.Grammar == nil || len(text) > maxParsed {
		return &syntax.File{}
	}
	if t.parsedSize > maxKeptSource {
		clear(t.parsed)
		t.parsedSize = 0
	}
	t.parsed[name] = l.Grammar.Parse(text)
	t.parsedSize += len(text)
	return t.parsed[name]
}

// containing returns the source files that hold some text. It may leave out those that have it only inside longer words.
func (t *Tree) containing(text string) []string {
	return remembered(t.found, text, func() []string {
		if t.index == nil && t.files.Containing != nil && len(t.found) <= maxSearches {
			names, err := t.files.Containing(text)
			t.err = cmp.Or(t.err, err)
			return lists.Only(names, t.isSearched)
		}
		if t.index == nil {
			t.buildIndex()
		}
		words := strings.FieldsFunc(text, endsWord)
		if len(words) == 0 {
			return nil
		}
		rarest := slices.MinFunc(words, func(a, b string) int { return len(t.index[a]) - len(t.index[b]) })
		if rarest == text {
			return t.index[text]
		}
		return lists.Only(t.index[rarest], func(name string) bool { return strings.Contains(t.text(name), text) })
	})
}

// isSearched leaves out other people's code, which uses nothing of the project's.
func (t *Tree) isSearched(name string) bool {
	rooted := "/" + name
	return t.isSource(name) && !strings.Contains(rooted, "/node_modules/") && !strings.Contains(rooted, "/vendor/")
}

func (t *Tree) buildIndex() {
	t.index = map[string][]string{}
	for _, name := range lists.Only(t.files.Paths, t.isSearched) {
		for word := range strings.FieldsFuncSeq(t.text(name), endsWord) {
			names := t.index[word]
			if len(names) == 0 || names[len(names)-1] != name {
				t.index[word] = append(names, name)
			}
		}
	}
}

func endsWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
