package verifier

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	maxInMemory = 4096
	// maxAgeOnDisk bounds how long evidence can outlive a change that no fingerprint shows, such as one of the date or the network.
	maxAgeOnDisk = time.Hour
)

// memoryCache serves the repeats within a goal that the planner cannot see:
// measurements that are asked for at once, and grafts that come to the same tree.
type memoryCache struct {
	// readings is keyed by a goal's id and a measurement's identity.
	readings *lru.Cache[string, contracts.Reading]
	// fingerprints holds, for each goal, a function that works out its environment's fingerprint once.
	fingerprints *lru.Cache[string, func() (contracts.Digest, error)]
}

func newMemoryCache() (c memoryCache) {
	// Only a size of 0 fails.
	c.readings, _ = lru.New[string, contracts.Reading](maxInMemory)
	c.fingerprints, _ = lru.New[string, func() (contracts.Digest, error)](maxInMemory)
	return c
}

// identity returns a text that is the same for two requests that would measure the same. The tree is the one after any graft.
func identity(tree string, request measurementRequest) string {
	m := request.Body
	m.Snapshot = contracts.Snapshot{Tree: tree}
	m.Graft = nil
	scope := request.Scope
	if m.Check != nil {
		// A check runs alike for every step. Only a diff depends on the step, by its barrier.
		scope = nil
	}
	return string(contracts.JSONOf([]any{m, scope}))
}

// diskCache names the files in which one measurement's evidence is kept from one patch of a workspace to the next.
// The zero value keeps nothing.
type diskCache struct {
	// forAnyPatch is for the results of tests. The gate repeats a test before it rests
	// anything on a difference between two trees, so a stale result does no harm.
	forAnyPatch string
	// forSamePatch is for diagnostics and for those repeats, which get no second look. It serves only the very same patch and settings.
	forSamePatch string
	// ofWholeCheck is for a measurement that may leave some units out. It is read, and never written.
	ofWholeCheck string
}

// diskCacheFor returns the zero value for evidence that is not shared. A goal that works on the
// tree itself never shares any: a stale failure would give it something to fix that is not broken.
func (s *Service) diskCacheFor(ctx context.Context, goal catalog.Goal, request measurementRequest, tree string) diskCache {
	if goal.Spec.Patch == "" || request.Body.Check == nil {
		return diskCache{}
	}
	environment := s.fingerprint(ctx, goal, request.Goal)
	if environment == "" {
		return diskCache{}
	}
	settings := goal.Spec
	settings.Options.Fresh = false
	settings.Goal = ""
	settings.Patched = nil
	id := identity(tree, request)
	c := diskCache{
		forAnyPatch:  s.evidenceFile(goal, id, environment),
		forSamePatch: s.evidenceFile(goal, id, environment, settings),
	}
	if len(request.Body.Except) > 0 {
		request.Body.Except = nil
		c.ofWholeCheck = s.evidenceFile(goal, identity(tree, request), environment)
	}
	return c
}

// fingerprint returns a digest of the environment in which a goal's checks run, or "" if there is none to rely on.
func (s *Service) fingerprint(ctx context.Context, goal catalog.Goal, goalID string) contracts.Digest {
	s.memory.fingerprints.ContainsOrAdd(goalID, sync.OnceValues(func() (contracts.Digest, error) {
		base, err := s.Worker.Store.Load(ctx, goal.Base())
		if err != nil {
			return "", err
		}
		return s.Worker.Fingerprint(ctx, goal, base)
	}))
	once, found := s.memory.fingerprints.Get(goalID)
	if !found {
		return ""
	}
	// If this fails, the measurement will meet the same fault, and report it.
	digest, _ := once()
	return digest
}

func (s *Service) evidenceFile(goal catalog.Goal, key ...any) string {
	return filepath.Join(s.Worker.Home(goal), "evidence", contracts.DigestOf([]byte(contracts.JSONOf(key))).Hex())
}

// lockMeasurement lets an identical measurement end first, in any process that shares the cache. The lock only saves
// work, and at worst two measure at once. So it gives up after a while, in case the other process is suspended.
func (s *Service) lockMeasurement(ctx context.Context, goal catalog.Goal, key string) (unlock func()) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(goal.Spec.Options.CheckTimeout)/2)
	defer cancel()
	name := s.evidenceFile(goal, key) + ".lock"
	release, err := disk.Lock(ctx, name)
	if err != nil {
		return func() {}
	}
	return func() {
		_ = os.Remove(name)
		release()
	}
}

func (c diskCache) get() (e contracts.Evidence, found bool) {
	for _, name := range []string{c.forSamePatch, c.forAnyPatch, c.ofWholeCheck} {
		info, err := os.Stat(name)
		if err != nil || isExpired(info) {
			continue
		}
		data, err := os.ReadFile(name)
		if err != nil {
			return e, false
		}
		err = json.Unmarshal(data, &e)
		return e, err == nil
	}
	return e, false
}

// put replaces what is kept of the measurement. It fails silently, since the evidence can be had again.
func (c diskCache) put(e contracts.Evidence) {
	if c == (diskCache{}) {
		return
	}
	_ = os.Remove(c.forAnyPatch)
	_ = os.Remove(c.forSamePatch)
	removeExpired(filepath.Dir(c.forAnyPatch))

	isIncomplete := e.Interrupted != "" || e.Unresolved != "" || e.Unavailable != "" || e.Dark || (e.Faults != nil && e.Faults.Untried > 0)
	if isIncomplete {
		return
	}
	name := c.forAnyPatch
	if len(e.Diagnostics) > 0 || e.Tallies != nil || e.Faults != nil {
		name = c.forSamePatch
	}
	_ = disk.WriteBytes(name, []byte(contracts.JSONOf(e)))
}

func isExpired(file os.FileInfo) bool { return time.Since(file.ModTime()) >= maxAgeOnDisk }

func removeExpired(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isExpired(info) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
