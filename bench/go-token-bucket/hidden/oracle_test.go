package ratelimit_test

import (
	"math/rand"
	"testing"
	"time"

	"example.com/ratelimit"
)

func TestOracleMatchesExactBucket(t *testing.T) {
	const interval = 700 * time.Millisecond
	for burst := 1; burst <= 4; burst++ {
		rng := rand.New(rand.NewSource(int64(burst)))
		now := time.Unix(1000, 0)
		l := ratelimit.New(interval, burst, func() time.Time { return now })
		full := time.Duration(burst) * interval
		credit := map[string]time.Duration{"a": full, "b": full}
		for step := range 2000 {
			d := time.Duration(rng.Intn(30)) * 10 * time.Millisecond
			if step%97 == 0 {
				d += 5 * time.Second
			}
			now = now.Add(d)
			for k := range credit {
				credit[k] = min(full, credit[k]+d)
			}
			client := []string{"a", "b"}[rng.Intn(2)]
			want := max(0, interval-credit[client])
			if want == 0 {
				credit[client] -= interval
			}
			if ok, wait := l.Allow(client); ok != (want == 0) || wait != want {
				t.Fatalf("burst %d, step %d: got %v, %v; want a wait of %v", burst, step, ok, wait, want)
			}
		}
	}
}
