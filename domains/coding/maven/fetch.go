package maven

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

//go:embed fetch.sh
var fetchScript string

// fetcher fills the workspace's own local repository.
type fetcher struct {
	project domain.Project
	// version is that of Maven and Java, by which a build chooses its profiles and its default plugins.
	version string
	// mirrors is the user's settings, without their secrets.
	mirrors *node
}

// skipChecks lets a build go past the usual checkers, to the plugins that come after them.
var skipChecks = []string{
	"-Denforcer.skip=true", "-Dcheckstyle.skip=true", "-Drat.skip=true", "-Dspotless.check.skip=true", "-Dpmd.skip=true",
	"-Dlicense.skip=true", "-Danimal.sniffer.skip=true", "-Dfmt.skip=true", "-Dformatter.skip=true", "-Dspotbugs.skip=true",
}

// fetch runs in a checkout of the base.
func (f fetcher) fetch(ctx context.Context, site domain.Site) error {
	store, err := os.OpenRoot(f.project.Private)
	if err != nil {
		return err
	}
	defer store.Close()
	release, err := lock(ctx, store)
	if err != nil {
		return err
	}
	defer release()
	offline := element("settings", leaf("offline", "true"), leaf("interactiveMode", "false"))
	offline.add(f.mirrors.all("*")...)
	if err := replaceFile(store, offlineSettings, offline.String()); err != nil {
		return err
	}
	baseDone := "fetched-" + f.needs(f.project.Base)
	if _, err := store.Lstat(baseDone); err != nil {
		if err := f.fetchForBase(ctx, site); err != nil {
			return err
		}
		if err := forgetOrigins(store); err != nil {
			return err
		}
		if err := replaceFile(store, baseDone, ""); err != nil {
			return err
		}
	}
	errProbe := f.fetchForTree(ctx, site)
	if err := forgetOrigins(store); err != nil {
		return err
	}
	return errProbe
}

// lock keeps two fetches from writing to the repository at once, which Maven 3 does not guard against.
func lock(ctx context.Context, store *os.Root) (release func(), err error) {
	file, err := store.OpenFile("fetch.lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			// Nothing was written to the file, so closing it can lose nothing.
			return func() { _ = file.Close() }, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil {
			return nil, errors.Join(ctx.Err(), err, file.Close())
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// replaceFile writes a file under another name and renames it, so that a check which is running never sees half of it.
func replaceFile(root *os.Root, name, content string) error {
	draft := name + ".new"
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := root.RemoveAll(draft); err != nil {
		return err
	}
	if err := root.WriteFile(draft, []byte(content), 0o644); err != nil {
		return err
	}
	return root.Rename(draft, name)
}

// forgetOrigins removes Maven's notes of where each file came from. It would refuse a file whose origin a later run does not list.
func forgetOrigins(store *os.Root) error {
	err := fs.WalkDir(store.FS(), localRepository, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "_remote.repositories" {
			return store.Remove(name)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// fetchForBase runs the base's own build, with a filter that no test matches. Surefire
// fetches its runner only once it has found test classes, so skipping the tests would not do.
func (f fetcher) fetchForBase(ctx context.Context, site domain.Site) error {
	p := f.project
	if !p.Base.Has(path.Join(p.Dir, pomFile)) {
		return nil
	}
	settings := f.mirrors
	var readable []string
	if folder := userRepository(); folder != "" {
		settings = withRepository(settings, folder)
		readable = []string{folder}
	}
	for _, call := range f.calls() {
		call = slices.Concat(call, onlyTests("*#pawlRunsNoTest"), []string{"-Dit.test=*#pawlRunsNoTest", "-Dmaven.compiler.failOnError=false"})
		call = append(call, "-Dit.failIfNoSpecifiedTests=false", "-Dfailsafe.failIfNoSpecifiedTests=false")
		faults, err := f.online(ctx, site, p.Dir, settings, readable, call)
		if err == nil && faults != "" && !notTransferred.MatchString(faults) {
			faults, err = f.online(ctx, site, p.Dir, settings, readable, slices.Concat(call, skipChecks))
		}
		if err != nil {
			return err
		}
		// Any other failure is the base's own. Its check reports that, and a candidate may mend it.
		if notTransferred.MatchString(faults) {
			return downloadFailed(faults)
		}
	}
	return nil
}

// calls returns each way in which the project's check and its build call Maven.
func (f fetcher) calls() [][]string {
	p := f.project
	calls := slices.Concat(mavenCalls(p.Recipe.Build), mavenCalls(p.Recipe.Test))
	if len(mavenCalls(p.Recipe.Test)) == 0 {
		plain := p.Recipe
		plain.Test = ""
		calls = append(calls, command(p.Base, p.Dir, plain))
	}
	for i, call := range calls {
		calls[i] = slices.DeleteFunc(call, func(word string) bool { return word == "-o" || word == "--offline" })
	}
	return calls
}

var (
	notTransferred = regexp.MustCompile(`Could not transfer (artifact|metadata)`)
	notFound       = regexp.MustCompile(`Could not find artifact [^\s$]+ in `)
)

func downloadFailed(faults string) error {
	return fmt.Errorf("cannot download the dependencies: %s\nCheck the network. For a private repository, run mvn test yourself once, "+
		"so that ~/.m2/repository has them, or grant its variables under [grant.setup_code] in config.toml", faults)
}

// online runs Maven with the network, as far as it can get, and returns its errors.
func (f fetcher) online(ctx context.Context, site domain.Site, dir string, settings *node, readable, call []string) (string, error) {
	// The file lies outside the checkout, where a checker of licence headers would object to it.
	const settingsFile = "online-settings.xml"
	store, err := os.OpenRoot(f.project.Private)
	if err != nil {
		return "", err
	}
	defer store.Close()
	if err := replaceFile(store, settingsFile, settings.String()); err != nil {
		return "", err
	}
	var faults []string
	lines := &sense.Lines{Take: func(line []byte) {
		text := sense.Text(string(line))
		if buildFault.MatchString(text) && len(faults) < 20 {
			faults = append(faults, strings.TrimPrefix(text, "[ERROR] "))
		}
	}}
	network, files := networkOptions()
	_, err = site.Run(ctx, domain.Command{
		Argv: slices.Concat(
			[]string{"sh", "-c", fetchScript, "sh"}, call,
			options(f.project, path.Join(f.project.Private, settingsFile)), []string{"--fail-never", "--update-snapshots"},
		),
		Dir:      dir,
		Env:      []string{"PAWL_JAVA_NETWORK=" + strings.Join(network, " ")},
		ReadOnly: slices.Concat(readable, files),
		Setup:    true,
		RunsCode: true,
		Stdout:   lines,
	})
	lines.Flush()
	return sense.Text(strings.Join(faults, "\n")), err
}

var buildFault = regexp.MustCompile(`^\[(ERROR|FATAL)\] .*(Failed to execute goal|Could not (transfer|find|resolve)|could not be resolved)`)

// fetchForTree fetches what the tree's own POMs name, and a test runner for each module, even one that has no test yet.
func (f fetcher) fetchForTree(ctx context.Context, site domain.Site) error {
	p := f.project
	probe := newProbe(p.Base, p.Files, p.Dir)
	if probe == nil {
		return nil
	}
	for name, content := range probe.files() {
		if err := replaceFile(site.Files, name, content); err != nil {
			return err
		}
	}
	call := slices.Concat([]string{"mvn", "test", "-Dmaven.compiler.failOnError=false"}, f.profiles(), skipChecks)
	faults, err := f.online(ctx, site, path.Join(probeFolder, p.Dir), f.mirrors, nil, call)
	switch {
	case err != nil:
		return err
	case f.needs(p.Base) == f.needs(p.Files):
		return nil
	case notTransferred.MatchString(faults):
		return downloadFailed(faults)
	case notFound.MatchString(faults):
		return domain.Unresolved(strings.TrimSuffix(notFound.FindString(faults), " in "))
	}
	for _, plugin := range probe.changedPlugins() {
		// To run a plugin's help goal, Maven fetches all that the plugin needs. If there is no such goal, the check says what is missing.
		call := slices.Concat([]string{"mvn", "--non-recursive", plugin.coordinates + ":help"}, f.profiles())
		if _, err := f.online(ctx, site, path.Join(probeFolder, plugin.dir), f.mirrors, nil, call); err != nil {
			return err
		}
	}
	return nil
}

// profiles returns the options by which pawl.toml's commands choose profiles.
func (f fetcher) profiles() []string {
	var chosen []string
	for _, call := range f.calls() {
		for i, word := range call {
			if word == "-P" && i+1 < len(call) {
				chosen = append(chosen, word+call[i+1])
			} else if strings.HasPrefix(word, "-P") {
				chosen = append(chosen, word)
			}
		}
	}
	return chosen
}
