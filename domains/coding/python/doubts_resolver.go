package python

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// standardModules lists the standard library's modules, old and new, except those whose names start with an underscore.
const standardModules = `
abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 BaseHTTPServer bdb binascii
binhex bisect builtins bz2 calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall compression
concurrent configparser ConfigParser contextlib contextvars Cookie cookielib copy copyreg cPickle cProfile crypt cStringIO csv
ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest dummy_threading email encodings ensurepip enum errno
faulthandler fcntl filecmp fileinput fnmatch formatter fractions ftplib functools gc genericpath getopt getpass gettext glob
graphlib grp gzip hashlib heapq hmac html htmlentitydefs HTMLParser http httplib idlelib imaplib imghdr imp importlib inspect io
ipaddress itertools json keyword lib2to3 linecache locale logging lzma macpath mailbox mailcap marshal math mimetypes mmap
modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev
parser pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile profiling pstats pty
pwd py_compile pyclbr pydoc pydoc_data pyexpat Queue queue quopri random re readline reprlib resource rlcompleter runpy sched
secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket SocketServer socketserver spwd sqlite3
sre_compile sre_constants sre_parse ssl stat statistics string StringIO stringprep struct subprocess sunau symbol symtable sys
sysconfig syslog tabnanny tarfile telnetlib tempfile termios test textwrap this thread threading time timeit Tkinter tkinter token
tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib urllib2 urlparse uu
uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc xmlrpclib zipapp zipfile zipimport zlib
zoneinfo
`

// distributionsOf maps a module to words in the names of the distributions that provide it, where the one does not spell the other.
// It also has the modules that always come with a better-known distribution. An empty word says that environments simply have it.
var distributionsOf = map[string][]string{
	"PIL": {"pillow"}, "cv2": {"opencv"}, "sklearn": {"scikit"}, "skimage": {"scikit"}, "bs4": {"beautifulsoup4"},
	"attr": {"attrs"}, "cattr": {"cattrs"}, "Crypto": {"pycryptodome", "pycrypto"}, "Cryptodome": {"pycryptodomex"},
	"git": {"gitpython"}, "MySQLdb": {"mysqlclient"}, "fitz": {"pymupdf"}, "gi": {"pygobject"}, "grpc": {"grpcio"},
	"google": {"protobuf"}, "dns": {"dnspython"}, "wx": {"wxpython"}, "bson": {"pymongo"}, "gridfs": {"pymongo"},
	"rest_framework": {"djangorestframework"}, "corsheaders": {"cors"}, "mpl_toolkits": {"matplotlib"}, "pylab": {"matplotlib"},
	"win32api": {"pywin32"}, "win32com": {"pywin32"}, "win32con": {"pywin32"}, "pywintypes": {"pywin32"}, "osgeo": {"gdal"},
	"botocore": {"boto3"}, "starlette": {"fastapi"}, "werkzeug": {"flask"}, "jinja2": {"flask"}, "markupsafe": {"jinja2", "flask"},
	"urllib3": {"requests"}, "numpy": {"pandas", "scipy"}, "pydantic": {"fastapi"}, "pydantic_core": {"pydantic"}, "asgiref": {"django"},
	"setuptools": {""}, "pkg_resources": {""}, "pip": {""},
}

// describesEnvironment holds the names of the files that may declare a dependency, or a module that a build makes.
var describesEnvironment = []string{
	"pyproject.toml", "setup.cfg", "setup.py", "*requirements*", "*constraints*.txt", "*.lock", "pylock*.toml", "Pipfile",
	"tox.ini", "environment*.y*ml", "meson.build", "CMakeLists.txt", "Cargo.toml", ".gitignore",
}

// importable is what a tree offers to an import.
type importable struct {
	tree domain.Files
	// stems holds the path of each file up to its first dot, and of each folder, each with a slash before it.
	stems map[string]bool
	// words holds the names in the files that describe the environment, in lower case: whole, in parts, and with the parts run together.
	words map[string]bool
}

func importResolver(tree domain.Files) func(string, language.Import) bool {
	offer := importable{tree: tree, stems: map[string]bool{}, words: map[string]bool{"": true}}
	for _, name := range tree.Paths {
		stem, _, _ := strings.Cut(path.Base(name), ".")
		for at := path.Join("/", path.Dir(name), stem); at != "/"; at = path.Dir(at) {
			offer.stems[at] = true
		}
		if language.Named(name, describesEnvironment...) || path.Base(path.Dir(name)) == "requirements" {
			offer.addWords(tree.Text(name))
		}
	}
	return offer.provides
}

func (o importable) addWords(text string) {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	for _, word := range strings.FieldsFunc(strings.ToLower(text), isBreak) {
		parts := strings.FieldsFunc(word, func(r rune) bool { return r == '-' || r == '_' })
		for start := range parts {
			for end := start + 1; end <= min(len(parts), start+4); end++ {
				o.words[strings.Join(parts[start:end], "")] = true
			}
		}
	}
}

func (o importable) provides(name string, imported language.Import) bool {
	relative := strings.TrimLeft(imported.Module, ".")
	parts := strings.Split(relative, ".")
	if dots := len(imported.Module) - len(relative); dots > 0 {
		return relative == "" || o.holds(path.Join("/", name, strings.Repeat("../", dots)), parts)
	}
	if strings.HasPrefix(parts[0], "_") || slices.Contains(strings.Fields(standardModules), parts[0]) {
		return true
	}
	isOwnPackage := false
	for stem := range o.stems {
		if path.Base(stem) != parts[0] {
			continue
		}
		if o.holds(stem, parts[1:]) {
			return true
		}
		isOwnPackage = isOwnPackage || o.isTopPackage(stem)
	}
	return !isOwnPackage && o.isDeclared(parts[0])
}

// isTopPackage reports whether a folder is a package that no other holds, and that no other distribution can add to.
func (o importable) isTopPackage(folder string) bool {
	isPackage := func(folder string) bool { return o.tree.Has(path.Join(folder, "__init__.py")[1:]) }
	return isPackage(folder) && !isPackage(path.Dir(folder))
}

// holds reports whether a module may be found under a folder. A build may make it, and a module may stand in for others under it.
func (o importable) holds(folder string, parts []string) bool {
	for _, part := range parts {
		if !o.stems[path.Join(folder, part)] {
			isMade := strings.HasPrefix(part, "_") || strings.Contains(part, "_pb2") || o.words[squeezedName(part)]
			loader := o.tree.Text(folder[1:]+".py") + o.tree.Text(path.Join(folder, "__init__.py")[1:])
			return isMade || strings.Contains(loader, "sys.modules") || strings.Contains(loader, "sys.meta_path") ||
				strings.Contains(loader, "__path__")
		}
		folder = path.Join(folder, part)
	}
	return true
}

// isDeclared reports whether the name of some dependency suggests that it provides a module, as PyYAML does for yaml.
func (o importable) isDeclared(module string) bool {
	name := squeezedName(module)
	spellings := []string{name, "py" + name, name + "py", "python" + name, name + "s", name + "2", name + "3", strings.TrimSuffix(name, "s")}
	return slices.ContainsFunc(append(spellings, distributionsOf[module]...), func(word string) bool { return o.words[word] })
}

func squeezedName(module string) string { return strings.ToLower(strings.ReplaceAll(module, "_", "")) }
