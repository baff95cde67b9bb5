package planner

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheBatchWithTheFewestRunningGoesFirst(t *testing.T) {
	of := func(running int, ids ...string) batch {
		b := batch{running: running}
		for _, id := range ids {
			b.queued = append(b.queued, queuedGoal{id: id, since: time.Unix(int64(id[0]), 0)})
		}
		return b
	}
	withNoRoom := new(admission).choose([]batch{of(9, "a", "b"), of(0, "z")}, 0)
	assert.Equal(t, []string{"z"}, withNoRoom, "a batch with nothing running needs no room")
	assert.Equal(t, []string{"x", "z", "a"}, new(admission).choose([]batch{of(3, "a", "b"), of(1, "x", "y", "z")}, 3))
	assert.Empty(t, new(admission).choose([]batch{of(1, "a")}, -5))
}
