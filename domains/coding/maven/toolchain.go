package maven

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

const installHint = "Install Maven and a JDK. On Debian: apt-get install maven default-jdk-headless"

// tools are the Maven and the JDK that the user's own mvn runs.
type tools struct {
	version   string
	mavenHome string
	javaHome  string
	// readable is what they need in a sandbox.
	readable []string
}

// lastFound spares most checks the start of a JVM, and still lets a server notice an upgrade.
var lastFound struct {
	sync.Mutex
	tools tools
	until time.Time
}

func findTools(ctx context.Context) (tools, error) {
	lastFound.Lock()
	defer lastFound.Unlock()
	if time.Now().Before(lastFound.until) {
		return lastFound.tools, nil
	}
	found, err := askMaven(ctx)
	if err != nil {
		return found, err
	}
	lastFound.tools = found
	lastFound.until = time.Now().Add(5 * time.Minute)
	return found, nil
}

var versionReport = regexp.MustCompile(`(?s)(Apache Maven \S+).*Maven home: ([^\r\n]+).*Java version: ([^,]+),.*runtime: ([^\r\n]+)`)

func askMaven(ctx context.Context) (tools, error) {
	if _, err := exec.LookPath("mvn"); err != nil {
		return tools{}, errors.New("there is no mvn on the PATH. " + installHint)
	}
	command := exec.CommandContext(ctx, "mvn", "--batch-mode", "--version")
	// In the workspace, Maven would take options for the JVM from its .mvn folder.
	command.Dir = "/"
	said, err := command.CombinedOutput()
	report := versionReport.FindStringSubmatch(sense.Text(string(said)))
	if err != nil || report == nil {
		return tools{}, fmt.Errorf("mvn --version does not work (%s). %s", sense.Text(string(said)), installHint)
	}
	found := tools{
		version:   report[1] + ", Java " + report[3],
		mavenHome: resolved(report[2]),
		// Java 8 runs from a folder within its JDK.
		javaHome: strings.TrimSuffix(resolved(report[4]), "/jre"),
	}
	if _, err := os.Stat(filepath.Join(found.javaHome, "bin", "javac")); err != nil {
		return tools{}, fmt.Errorf("the Java in %s has no compiler. %s", found.javaHome, installHint)
	}
	found.readable = found.files()
	return found, nil
}

func resolved(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
}

func (t tools) globalSettings() string { return filepath.Join(t.mavenHome, "conf", "settings.xml") }

// files lists the tools' own folders, and the files in /etc that a distribution's links lead to.
// Maven's global settings are among them only if they hold no credentials.
func (t tools) files() []string {
	files := []string{t.javaHome}
	for _, name := range []string{"bin", "bin/m2.conf", "boot", "lib", "conf/logging", "conf/toolchains.xml"} {
		files = append(files, resolved(filepath.Join(t.mavenHome, name)))
	}
	global := readSettings(t.globalSettings())
	if global.child("servers", "server") == nil && !strings.Contains(strings.ToLower(global.meaning()), "password") {
		files = append(files, resolved(t.globalSettings()))
	}
	for _, folder := range []string{"conf", "lib", "jre/lib"} {
		// Each layout of a JDK lacks one of these folders.
		_ = filepath.WalkDir(filepath.Join(t.javaHome, folder), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type()&fs.ModeSymlink != 0 && !strings.Contains(name, "jmxremote") {
				files = append(files, resolved(name))
			}
			return err
		})
	}
	return slices.DeleteFunc(files, func(name string) bool { return strings.HasPrefix(name, "/usr/") })
}

func locate(ctx context.Context, p domain.Project) (domain.Installation, error) {
	found, err := findTools(ctx)
	if err != nil {
		return domain.Installation{}, err
	}
	// Java ignores HOME and TMPDIR, and the folders that it would choose are not open to a sandbox.
	const folders = `JAVA_TOOL_OPTIONS=-XX:-UsePerfData "-Djava.io.tmpdir=$TMPDIR" "-Duser.home=$TMPDIR"`
	env := []string{"JAVA_HOME=" + found.javaHome, "MAVEN_SKIP_RC=1", folders}
	// A run of Maven is short, so the JVM's second compiler costs more than it gains. The first
	// one makes larger frames, and javac recurses deeply, so it gets more stack.
	options := "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -Xss8m"
	if !strings.ContainsAny(p.Private, " \t\n") {
		// So any mvn finds the settings that keep it offline. Its script splits this variable at spaces.
		options += " -Duser.home=" + p.Private
	}
	f := fetcher{project: p, version: found.version, mirrors: userSettings(found)}
	return domain.Installation{
		Version:       found.version,
		Path:          []string{filepath.Join(found.mavenHome, "bin"), filepath.Join(found.javaHome, "bin")},
		Grant:         domain.Grant{ReadOnly: found.readable, Env: append(env, options)},
		Needs:         f.needs(p.Base) + f.needs(p.Files),
		Mirrors:       repositoryAddresses(f.mirrors),
		BaseAddresses: func() []string { return pomAddresses(p.Base) },
		Setup:         f.fetch,
		SetupInBase:   true,
	}, nil
}

// These lie in the project's private store, where Maven would look in a home folder.
const (
	offlineSettings = ".m2/settings.xml"
	localRepository = ".m2/repository"
)

// options returns what every run of Maven is told. Both kinds of settings are replaced, since either may hold credentials.
func options(p domain.Project, settings string) []string {
	return []string{
		"--batch-mode", "--settings", settings, "--global-settings", settings, "-Dmaven.repo.local=" + path.Join(p.Private, localRepository),
		// Maven 4 would keep its locks in the repository, which checks cannot write to.
		"-Daether.syncContext.named.factory=rwlock-local", "-Daether.syncContext.named.nameMapper=gav",
		"-Dmaven.test.failure.ignore=true",
	}
}

// onlyTests returns the options that narrow Surefire to a pattern, which most modules have no test for.
func onlyTests(pattern string) []string {
	return []string{"-Dtest=" + pattern, "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"}
}

// needs identifies all that decides what is fetched for a tree.
func (f fetcher) needs(files domain.Files) string {
	facts := []string{f.version, f.project.Dir, f.project.Recipe.Build, f.project.Recipe.Test, f.mirrors.String()}
	for _, name := range files.Paths {
		if language.Named(name, "pom*.xml", "*pom.xml") || path.Base(path.Dir(name)) == ".mvn" {
			facts = append(facts, name, files.ID(name))
		}
	}
	return language.Key(facts...)
}
