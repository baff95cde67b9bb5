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
	maxCached = 4096
	// keepShared bounds how stale a change that no fingerprint shows can make evidence.
	keepShared = time.Hour
)

// cache serves the repeats that the planner cannot see: those asked for at once, and overlays that come to the same tree.
type cache struct {
	readings     *lru.Cache[string, contracts.Reading]
	fingerprints *lru.Cache[string, func() (contracts.Digest, error)]
}

func newMemoryCache() (c cache) {
	// Only a size of 0 fails.
	c.readings, _ = lru.New[string, contracts.Reading](maxCached)
	c.fingerprints, _ = lru.New[string, func() (contracts.Digest, error)](maxCached)
	return c
}

// identity knows an overlay by the tree that it comes to.
func identity(tree string, request contracts.Request[contracts.Measurement]) string {
	m := request.Body
	m.Snapshot = (contracts.Snapshot{Tree: tree})
	m.Graft = nil
	if m.Check != nil {
		// Only a step's diff is its own, by its barrier.
		request.Scope = nil
	}
	return string(contracts.JSONOf([]any{m, request.Scope}))
}

// diskCache is where one measurement's evidence is kept from one patch of a workspace to the next. A goal that works
// on the tree itself never uses it: a stale failure would give it something to fix that is not broken.
type diskCache struct {
	// forAny holds tests' results, which the gate repeats before it rests anything on a difference between two trees.
	// Findings and those repeats get no second look, so they go in forSame, for the very same patch and settings.
	forAny, forSame string
}

// diskCacheFor returns the zero value for evidence that is not shared.
func (s *Service) diskCacheFor(ctx context.Context, goal catalog.Goal, request contracts.Request[contracts.Measurement], id string) diskCache {
	if goal.Spec.Patch == "" || request.Body.Check == nil {
		return diskCache{}
	}
	s.cache.fingerprints.ContainsOrAdd(request.Goal, sync.OnceValues(func() (contracts.Digest, error) {
		base, err := s.Worker.Store.Load(ctx, goal.Base())
		if err != nil {
			return "", err
		}
		return s.Worker.Fingerprint(ctx, goal, base)
	}))
	var environment contracts.Digest
	if fingerprint, known := s.cache.fingerprints.Get(request.Goal); known {
		environment, _ = fingerprint() // the measuring will meet the same fault, and say so
	}
	if environment == "" {
		return diskCache{}
	}
	same := goal.Spec
	same.Options.Fresh = false
	same.Goal = ""
	return diskCache{s.evidenceFile(goal, id, environment), s.evidenceFile(goal, id, environment, same)}
}

func (s *Service) evidenceFile(goal catalog.Goal, key ...any) string {
	return filepath.Join(s.Worker.Home(goal), "evidence", contracts.DigestOf([]byte(contracts.JSONOf(key))).Hex())
}

// lockMeasurement lets an identical measurement end first, in any process that shares the cache. One that is suspended is not waited for long.
func (s *Service) lockMeasurement(ctx context.Context, goal catalog.Goal, key string) (release func()) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(goal.Spec.Options.CheckTimeout)/2)
	defer cancel()
	name := s.evidenceFile(goal, key) + ".lock"
	unlock, err := disk.Lock(ctx, name)
	if err != nil {
		return func() {}
	}
	return func() { _ = os.Remove(name); unlock() } // at worst two measure at once
}

func (f diskCache) get() (e contracts.Evidence, found bool) {
	for _, name := range []string{f.forSame, f.forAny} {
		if info, err := os.Stat(name); err == nil && time.Since(info.ModTime()) < keepShared {
			data, err := os.ReadFile(name)
			return e, err == nil && json.Unmarshal(data, &e) == nil
		}
	}
	return e, false
}

// put fails silently, since the evidence can be had again.
func (f diskCache) put(e contracts.Evidence) {
	if f.forAny == "" {
		return
	}
	_ = os.Remove(f.forAny)
	_ = os.Remove(f.forSame)
	entries, _ := os.ReadDir(filepath.Dir(f.forAny))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepShared {
			_ = os.Remove(filepath.Join(filepath.Dir(f.forAny), entry.Name()))
		}
	}
	switch {
	case e.Interrupted != "" || e.Unresolved != "" || e.Unavailable != "" || e.Dark:
	case len(e.Diagnostics) > 0 || e.Tallies != nil:
		_ = disk.WriteBytes(f.forSame, []byte(contracts.JSONOf(e)))
	default:
		_ = disk.WriteBytes(f.forAny, []byte(contracts.JSONOf(e)))
	}
}
