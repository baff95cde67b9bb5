package maven

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// glob returns the files under a folder of the checkout that match a pattern.
func (r *run) glob(dir, pattern string) []string {
	folder, err := fs.Sub(r.Site.Files.FS(), dir)
	if err != nil {
		return nil
	}
	// A folder that is not there has no reports.
	names, _ := doublestar.Glob(folder, pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	slices.Sort(names)
	return names
}

// reports lists a module's reports from Surefire and Failsafe.
func (r *run) reports(m *module) []string {
	return slices.DeleteFunc(r.glob(m.target(), "{*,*reports*/*}/TEST-*.xml"), func(name string) bool {
		// The first two hold resources. TestNG writes each result into the third once more.
		return slices.Contains([]string{"classes", "test-classes", "junitreports"}, path.Base(path.Dir(name)))
	})
}

func (r *run) readReports(m *module, reports []string) {
	seen := map[string]int{}
	for _, report := range reports {
		data, errRead := language.ReadOutput(r.Site.Files, report)
		cases, errParse := sense.ReadJUnit(data)
		if err := cmp.Or(errRead, errParse); err != nil {
			r.Unreadable(language.Runtime, path.Base(report)+" cannot be read", err.Error())
			continue
		}
		for _, c := range cases {
			test := r.describe(m, c, strings.TrimSuffix(strings.TrimPrefix(path.Base(report), "TEST-"), ".xml"))
			// A data provider can give several cases one name, and the runner counts each.
			seen[test.ID]++
			if seen[test.ID] > 1 {
				test.ID = fmt.Sprintf("%s#%d", test.ID, seen[test.ID])
			}
			test.Status = c.Status
			test.Output = c.Message
			r.RecordCase(test)
		}
	}
}

var (
	className  = regexp.MustCompile(`^[\pL_][\pL\pN_.$]*`)
	methodName = regexp.MustCompile(`^[\pL_][\pL\pN_$]*`)
	// Java prints an object that has no toString with its hash, which differs from run to run.
	objectHash = regexp.MustCompile(`@[0-9a-f]{5,8}\b|\$\$Lambda[$/][\w/]+`)
	// An id is the module's folder, the class and the method, as in core/com.shop.CartTest.total[1].
	idParts = regexp.MustCompile(`^(?:[^\[({]*/)?([\pL_][\pL\pN_.$]*)\.[\pL_][\pL\pN_$]*(?:$|[\[({#])`)
)

// classOfID returns the class in a test's id, or "" if that cannot be told.
func classOfID(id string) string {
	if parts := idParts.FindStringSubmatch(id); parts != nil {
		return parts[1]
	}
	return ""
}

// describe gives a case its id, its parent and its place. The report's file is named for the class that Surefire ran.
func (r *run) describe(m *module, c sense.JUnitCase, reportClass string) contracts.Test {
	class := cmp.Or(c.Class, reportClass)
	prefix := class
	if m.dir != "." {
		prefix = m.dir + "/" + class
	}
	// A failure while a class is set up has no method's name.
	name := objectHash.ReplaceAllString(cmp.Or(c.Name, "<class>"), "@")
	method := methodName.FindString(name)
	test := contracts.Test{ID: prefix + "." + name, Unit: r.unitID(m)}
	if method != "" && strings.Contains(name, "[") && strings.ContainsAny(name[len(method):len(method)+1], "[({ ") {
		test.Parent = prefix + "." + method
	}
	test.Path = cmp.Or(r.fileOf(m, className.FindString(class)), r.fileOf(m, reportClass))
	if file, at := r.findMethod(m, test.Path, class, method); file != "" {
		source := r.Source(file)
		body := source.Closing(at)
		test.Path = file
		test.Line = source.Line(at)
		test.Symbol = method
		test.Body = source.Sketch(body, source.Closing(body))
	}
	return test
}

// fileOf returns the source file of a class, or "". One in the module is preferred.
func (r *run) fileOf(m *module, class string) string {
	if r.classes == nil {
		r.classes = map[string][]string{}
		for _, name := range r.Site.Paths {
			if simple, isJava := strings.CutSuffix(path.Base(name), ".java"); isJava {
				r.classes[simple] = append(r.classes[simple], name)
			}
		}
	}
	outer, _, _ := strings.Cut(class, "$")
	file := strings.ReplaceAll(outer, ".", "/")
	found := ""
	for _, name := range r.classes[path.Base(file)] {
		if strings.HasSuffix("/"+name, "/"+file+".java") && (found == "" || r.moduleOf(name) == m) {
			found = name
		}
	}
	return found
}

var superclass = regexp.MustCompile(`\bclass\s+\w+(?:<[^{]*?>)?\s+extends\s+([\w.]+)`)

// maxAncestors bounds the search for an inherited test, which names that are alike could send in a circle.
const maxAncestors = 8

// findMethod returns the file that declares a test method, and the offset of the method's name there.
func (r *run) findMethod(m *module, file, class, method string) (string, int) {
	for range maxAncestors {
		if file == "" || method == "" {
			break
		}
		source := r.Source(file)
		// Nested classes often have methods of one name.
		start := 0
		if _, nested, isNested := strings.Cut(class, "$"); isNested {
			start = max(strings.Index(source.Bare, "class "+nested[strings.LastIndexByte(nested, '$')+1:]+" "), 0)
		}
		if at := methodOffset(source, start, method); at >= 0 {
			return file, at
		}
		parent := superclass.FindStringSubmatch(source.Bare)
		if parent == nil {
			break
		}
		class = parent[1]
		file = r.fileOf(m, class)
	}
	return "", 0
}

// methodOffset returns where the name of a method without a result stands, at or after an offset, or -1.
func methodOffset(source *language.Source, start int, method string) int {
	for _, end := range []string{"(", " ("} {
		if at := strings.Index(source.Bare[start:], "void "+method+end); at >= 0 {
			return start + at + len("void ")
		}
	}
	return -1
}
