package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// The paths at which a command sees its scratch folders.
const (
	homeView = "/pawl-home"
	tempView = "/tmp"
)

// nobody is the user and the group of a command that must not see itself as root.
const nobody = 65534

// system is what every command may read: programs, libraries, and the parts of
// /etc that they need to start. The rest of /etc can hold credentials.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d",
	"/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/hosts", "/etc/resolv.conf",
	"/etc/services", "/etc/protocols", "/etc/localtime", "/etc/timezone", "/etc/mime.types",
	"/etc/os-release", "/etc/debian_version", "/etc/lsb-release", "/etc/redhat-release",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates",
	"/etc/pki/tls/certs", "/etc/pki/ca-trust",
	"/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage",
}

// layout is the world as one command sees it. Both kinds of sandbox are built
// from it, so that what works under one works under the other.
type layout struct {
	// Mounts has each folder before those within it, because a later mount covers an earlier one.
	Mounts []mount
	Argv   []string
	Env    []string
	Dir    string
	// Doors holds the address of each of the command's doors.
	Doors []string
	// AsRoot says that the command really runs as root, and AsNobody that it is not to know.
	// Root owns the files of /proc and /dev, so it must not be able to change them.
	AsRoot, AsNobody bool
}

// mount shows a file or a folder of this machine at a path in the sandbox.
// One that is not writable is left out if it does not exist.
type mount struct {
	From, To string
	Writable bool
}

func (o order) layout(home, temp string) layout {
	c := o.Command
	view := o.Sandbox.View(c.Draft, c.MountAt)
	l := layout{
		Argv:   c.shellArgv(),
		Env:    c.environment(homeView, tempView),
		Dir:    filepath.Join(view, c.Dir),
		AsRoot: os.Geteuid() == 0,
	}
	l.AsNobody = l.AsRoot && c.Unprivileged
	for _, door := range c.Doors {
		l.Doors = append(l.Doors, door.Address)
	}

	l.Mounts = []mount{
		{From: temp, To: tempView, Writable: true},
		{From: home, To: homeView, Writable: true},
		{From: c.Draft, To: view, Writable: true},
	}
	for _, path := range slices.Concat(system, c.ReadOnly) {
		l.Mounts = append(l.Mounts, mount{From: path, To: path})
	}
	for view, path := range c.Lent {
		l.Mounts = append(l.Mounts, mount{From: path, To: view})
	}
	for _, path := range c.Writable {
		l.Mounts = append(l.Mounts, mount{From: path, To: path, Writable: true})
	}
	slices.SortStableFunc(l.Mounts, func(a, b mount) int { return cmp.Compare(len(a.To), len(b.To)) })
	return l
}

// shellArgv has a shell look the program up on the command's own PATH, and say so if it is missing.
func (c Command) shellArgv() []string {
	return append([]string{"/bin/sh", "-c", `exec "$@"`, "sh"}, c.Argv...)
}

// environment gives each variable once, with the last of its values.
func (c Command) environment(home, temp string) []string {
	var env []string
	given := map[string]bool{}
	for _, variable := range slices.Backward(lists.Plus(c.Env, "HOME="+home, "TMPDIR="+temp)) {
		name, _, _ := strings.Cut(variable, "=")
		if !given[name] {
			given[name] = true
			env = append(env, strings.ReplaceAll(variable, "$TMPDIR", temp))
		}
	}
	slices.Reverse(env)
	return env
}
