package sandbox

import (
	"cmp"
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// seatbeltProgram is part of macOS. It is not looked up on the PATH, where a workspace could have put another.
const seatbeltProgram = "/usr/bin/sandbox-exec"

//go:embed seatbelt.sb
var seatbeltRules string

// macSystem is what every command may read on macOS: programs, libraries, the developer tools and Homebrew's packages.
// Homebrew's own settings and data, such as a database's files, are left out.
var macSystem = []string{
	"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share",
	"/System/Library", "/System/iOSSupport", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes",
	"/Library/Apple", "/Library/Developer/CommandLineTools", "/Library/Frameworks", "/Library/Java", "/Applications/Xcode.app",
	"/Library/Preferences/com.apple.dt.Xcode.plist", "/var/db/dyld", "/var/db/timezone", "/var/select", "/nix/store",
	"/etc/passwd", "/etc/group", "/etc/hosts", "/etc/services", "/etc/protocols", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf",
	"/opt/homebrew/bin", "/opt/homebrew/lib", "/opt/homebrew/include", "/opt/homebrew/opt", "/opt/homebrew/Cellar",
	"/usr/local/bin", "/usr/local/lib", "/usr/local/include", "/usr/local/opt", "/usr/local/Cellar",
}

// startSeatbelt runs a command under macOS's sandbox. That has no namespaces, so the command sees the machine's own
// paths and loopback, and a profile says which of them it may use.
func startSeatbelt(cmd *exec.Cmd, c Command, home, temp string) (child, error) {
	closed, err := portsClosedTo(c.Doors)
	if err != nil {
		return child{}, err
	}
	p := profileOf(seatbeltFolders(c, home, temp), closed)
	if len(c.Doors) > 0 {
		// Go's programs have this service check a server's certificate.
		p.add(`(allow mach-lookup (global-name "com.apple.trustd.agent"))`)
	}
	// Seatbelt does not take an IPv4 address in IPv6's form for the loopback, and Java would use that form.
	c.Env = slices.Concat([]string{"JAVA_TOOL_OPTIONS=-Djava.net.preferIPv4Stack=true"}, c.Env)
	return startOnMachine(cmd, slices.Concat([]string{seatbeltProgram}, p.arguments(), c.shellArgv()), c, home, temp)
}

// seatbeltFolders returns what a command may use, by the real paths that Seatbelt goes by. Each folder comes before those within it.
func seatbeltFolders(c Command, home, temp string) (folders []mount) {
	add := func(writable bool, paths ...string) {
		for _, path := range paths {
			// What does not exist need not be allowed.
			if resolved, err := filepath.EvalSymlinks(path); err == nil {
				folders = append(folders, mount{From: resolved, Writable: writable})
			}
		}
	}
	add(true, temp, home, c.Draft)
	add(false, slices.Concat(macSystem, c.ReadOnly)...)
	for _, path := range c.Lent {
		add(false, path)
	}
	add(true, c.Writable...)
	slices.SortStableFunc(folders, func(a, b mount) int { return cmp.Compare(len(a.From), len(b.From)) })
	return folders
}

// profile is one command's rules. Paths are given as parameters, so that no name of a folder can be read as a rule.
type profile struct {
	rules      []string
	parameters []string
}

func profileOf(folders []mount, closedPorts []int) *profile {
	p := &profile{rules: []string{seatbeltRules}}
	for i, folder := range folders {
		p.parameters = append(p.parameters, "-D", fmt.Sprintf("FOLDER_%d=%s", i, folder.From))
		within := fmt.Sprintf(`(subpath (param "FOLDER_%d"))`, i)
		p.add("(allow file-read* %s)", within)
		if !folder.Writable {
			p.add("(deny file-write* %s)", within)
			continue
		}
		p.add("(allow file-write* %s)", within)
		// A link in the folder's place would widen the rules of the next command.
		p.add(`(deny file-write-unlink (literal (param "FOLDER_%d")))`, i)
		p.add("(allow network-bind (local unix-socket %s))", within)
		p.add("(allow network-outbound (remote unix-socket %s))", within)
	}
	for _, port := range closedPorts {
		p.add(`(deny network-outbound (remote ip "localhost:%d"))`, port)
	}
	return p
}

func (p *profile) add(format string, values ...any) {
	p.rules = append(p.rules, fmt.Sprintf(format, values...))
}

// arguments returns those of sandbox-exec that come before the command.
func (p *profile) arguments() []string {
	return slices.Concat([]string{"-p", strings.Join(p.rules, "\n")}, p.parameters, []string{"--"})
}
