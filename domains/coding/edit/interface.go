package edit

import (
	"path"
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Interface is what a change did to the code under test, as far as tests may have to follow it. Most fields are sets of names.
type Interface struct {
	// Renamed maps old names to new ones.
	Renamed map[string]string
	// Moved holds what one file has lost and another has gained.
	Moved map[string]bool
	// Reshaped holds the functions whose signatures have changed, and the types whose fields or constructors have.
	Reshaped map[string]bool
	// Retyped lists, for each of those, the types that its declaration has gained or lost.
	Retyped map[string][]string
	// New holds the words that some declaration has gained, such as the names of fields and methods.
	New map[string]bool
	// Gone holds the names of the files and folders that are gone, and Places those in the paths of all changed files.
	Gone, Places map[string]bool
	// Published holds the words that the manifests have gained, such as a module's new name.
	Published map[string]bool
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

// InterfaceOf reads the changed files of the code under test, and the changed manifests.
func InterfaceOf(base, candidate *codebase.Tree, code []contracts.Change, manifests []string, renamed map[string]string) Interface {
	in := Interface{
		Renamed:   renamed,
		Moved:     map[string]bool{},
		Reshaped:  map[string]bool{},
		Retyped:   map[string][]string{},
		New:       map[string]bool{},
		Gone:      map[string]bool{},
		Places:    map[string]bool{},
		Published: map[string]bool{},
	}
	before := shapes{signatures: map[string][]string{}, words: map[string]map[string]bool{}}
	after := shapes{signatures: map[string][]string{}, words: map[string]map[string]bool{}}
	isRemoved := map[string]bool{}
	for _, change := range code {
		before.add(base.Declarations(change.Path))
		after.add(candidate.Declarations(change.Path))
		addAll(isRemoved, change.Removed)
		addAll(in.Places, word.FindAllString(change.Path, -1))
		if change.Deleted {
			addAll(in.Gone, goneNames(candidate, change.Path))
		}
	}
	for _, change := range code {
		addAll(in.Moved, lists.Only(change.Declared, func(name string) bool { return isRemoved[name] }))
	}
	in.compare(before, after)
	for _, name := range manifests {
		had := word.FindAllString(base.Text(name), -1)
		addAll(in.Published, lists.Without(word.FindAllString(candidate.Text(name), -1), func(w string) bool { return slices.Contains(had, w) }))
	}
	return in
}

func addAll(set map[string]bool, names []string) {
	for _, name := range names {
		set[name] = true
	}
}

// goneNames returns the words in the name of a deleted file, and in those of its folders that are empty now.
func goneNames(tree *codebase.Tree, file string) []string {
	names := word.FindAllString(path.Base(file[:len(file)-len(path.Ext(file))]), -1)
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		at, _ := slices.BinarySearch(tree.Paths, dir+"/")
		if at < len(tree.Paths) && (contracts.Span{Path: dir}).Holds(contracts.Test{Path: tree.Paths[at]}) {
			break
		}
		names = append(names, word.FindAllString(path.Base(dir), -1)...)
	}
	return names
}

// shapes holds what one tree's changed files declare, by name.
type shapes struct {
	// signatures holds each function's head, and each type's fields.
	signatures map[string][]string
	words      map[string]map[string]bool
}

func (s shapes) add(declarations []codebase.Declaration) {
	for _, d := range declarations {
		if s.words[d.Name] == nil {
			s.words[d.Name] = map[string]bool{}
		}
		for _, t := range d.File.Of(d.Statement) {
			s.words[d.Name][t.Value()] = true
		}
		if d.Is(syntax.Function) {
			s.addFunction(d)
		} else {
			s.addMembers(d)
		}
	}
}

func (s shapes) addFunction(d codebase.Declaration) {
	head := d.File.Outline(d.Statement)
	if arrow := slices.IndexFunc(d.File.Of(d.Statement), func(t syntax.Token) bool { return t.Text == "=>" }); arrow >= 0 && len(d.Body) == 0 {
		head = syntax.Joined(d.File.Of(d.Statement)[:arrow])
	}
	s.signatures[d.Name] = append(s.signatures[d.Name], head)
	if isConstructor := d.Name == "__init__" || d.Name == "constructor"; isConstructor && d.Parent != nil {
		s.signatures[d.Parent.Name] = append(s.signatures[d.Parent.Name], head)
	}
}

// addMembers takes in the fields of a type, and the methods of an interface, which have no bodies.
func (s shapes) addMembers(d codebase.Declaration) {
	for _, member := range d.Body {
		tokens := d.File.Of(member)
		if member.Is(syntax.Function) || tokens[0].Kind == syntax.String {
			continue
		}
		text := syntax.Joined(tokens)
		s.signatures[d.Name] = append(s.signatures[d.Name], text)
		if len(tokens) > 1 && tokens[1].Text == "(" {
			s.signatures[tokens[0].Text] = append(s.signatures[tokens[0].Text], text)
		}
	}
}

// compare fills in Reshaped, Retyped and New.
func (in Interface) compare(before, after shapes) {
	formerName := map[string]string{}
	for old, name := range in.Renamed {
		formerName[name] = old
	}
	for name, signatures := range after.signatures {
		had, isOld := before.signatures[name]
		if !isOld {
			had, isOld = before.signatures[formerName[name]]
		}
		renamed := make([]string, len(had))
		for i, signature := range had {
			renamed[i] = in.renamed(signature)
		}
		in.Reshaped[name] = isOld && !slices.Equal(lists.SortedSet(renamed), lists.SortedSet(signatures))
		in.Retyped[name] = retypedIn(renamed, signatures)
	}
	for name, words := range after.words {
		for w := range words {
			in.New[w] = in.New[w] || !before.words[name][w]
		}
	}
}

// renamed returns a text with the new names in place of the old.
func (in Interface) renamed(text string) string {
	if len(in.Renamed) == 0 {
		return text
	}
	return word.ReplaceAllStringFunc(text, func(name string) string {
		if newName, isRenamed := in.Renamed[name]; isRenamed {
			return newName
		}
		return name
	})
}

// isPlace reports whether a word can be part of the path to something that has moved.
func (in Interface) isPlace(name string) bool {
	return in.Places[name] || slices.Contains([]string{"crate", "super", "self", "index", "js"}, name)
}
