package python

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

var registries = []string{"pypi.org", "files.pythonhosted.org", "pypi.python.org"}

// indexes is where the operator's variables say that packages come from. Those of pip and those of uv serve both tools.
type indexes struct {
	main         string
	extra, links []string
	trusted      []string
	// none says that only the links are to be used.
	none bool
	// asPip says that the best version on any index wins. Uv would otherwise stop at the first index that has the package.
	asPip bool
}

func operatorsIndexes() indexes {
	fields := func(name string) []string { return strings.Fields(os.Getenv(name)) }
	i := indexes{
		main:    cmp.Or(os.Getenv("UV_DEFAULT_INDEX"), os.Getenv("UV_INDEX_URL"), os.Getenv("PIP_INDEX_URL")),
		extra:   slices.Concat(fields("UV_INDEX"), fields("UV_EXTRA_INDEX_URL"), fields("PIP_EXTRA_INDEX_URL")),
		trusted: slices.Concat(fields("UV_INSECURE_HOST"), fields("PIP_TRUSTED_HOST")),
		none:    slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("PIP_NO_INDEX"))),
		asPip:   os.Getenv("PIP_EXTRA_INDEX_URL") != "",
	}
	for _, link := range append(splitNames(os.Getenv("UV_FIND_LINKS")), fields("PIP_FIND_LINKS")...) {
		// Pip passes over a folder that is not there, and uv may not.
		if folder := folderOf(link); folder == "" || exists(folder) {
			i.links = append(i.links, link)
		}
	}
	return i
}

// folderOf returns the path that a link or an index names, or "" if it is on another machine.
func folderOf(place string) string {
	if folder := strings.TrimPrefix(place, "file://"); !strings.Contains(folder, "://") {
		return folder
	}
	return ""
}

var (
	indexName = regexp.MustCompile(`(^| )[\w.-]+=`)
	userInfo  = regexp.MustCompile(`://[^/\s]*@`)
)

// identity tells these indexes from others, and holds no password.
func (i indexes) identity() string {
	return userInfo.ReplaceAllString(strings.Join(slices.Concat([]string{i.main}, i.extra, i.links), " "), "://")
}

func (i indexes) grant() (g domain.Grant) {
	extra := strings.Join(i.extra, " ")
	strategy := os.Getenv("UV_INDEX_STRATEGY")
	if i.asPip {
		strategy = cmp.Or(strategy, "unsafe-best-match")
	}
	pipTimeout := cmp.Or(os.Getenv("PIP_TIMEOUT"), os.Getenv("PIP_DEFAULT_TIMEOUT"))
	variables := map[string]string{
		"UV_DEFAULT_INDEX": i.main, "PIP_INDEX_URL": indexName.ReplaceAllString(i.main, "$1"),
		"UV_INDEX": extra, "PIP_EXTRA_INDEX_URL": indexName.ReplaceAllString(extra, "$1"),
		"UV_FIND_LINKS": strings.Join(i.links, ","), "PIP_FIND_LINKS": strings.Join(i.links, " "),
		"UV_INSECURE_HOST": strings.Join(i.trusted, " "), "PIP_TRUSTED_HOST": strings.Join(i.trusted, " "),
		"UV_INDEX_STRATEGY": strategy,
		"UV_HTTP_TIMEOUT":   cmp.Or(os.Getenv("UV_HTTP_TIMEOUT"), wholeSeconds(pipTimeout)),
		"SSL_CERT_FILE":     cmp.Or(os.Getenv("PIP_CERT"), os.Getenv("SSL_CERT_FILE"), os.Getenv("REQUESTS_CA_BUNDLE")),
	}
	for _, name := range sortedKeys(variables) {
		if variables[name] != "" {
			g.Env = append(g.Env, name+"="+variables[name])
		}
	}
	asTheyAre := language.Passed("PIP_NO_INDEX", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_OFFLINE", "UV_HTTP_RETRIES", "UV_EXCLUDE_NEWER")
	g.Env = append(g.Env, asTheyAre...)
	for _, place := range slices.Concat([]string{i.main}, i.extra, i.links) {
		if folder := folderOf(place); filepath.IsAbs(folder) {
			g.ReadOnly = append(g.ReadOnly, folder)
		}
	}
	return g
}

func wholeSeconds(seconds string) string {
	whole, _, _ := strings.Cut(seconds, ".")
	return whole
}

// usersUV returns the uv on the PATH, or "". A shim does not count, as it would need more of the machine than a sandbox shows.
func usersUV(origin string) string {
	program, err := exec.LookPath("uv")
	if err != nil {
		return ""
	}
	program, err = filepath.EvalSymlinks(program)
	if err != nil || filepath.Base(program) != "uv" || !isOperators(program, origin) {
		return ""
	}
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	start := make([]byte, 2)
	if _, err := file.Read(start); err != nil || string(start) == "#!" {
		return ""
	}
	return program
}
