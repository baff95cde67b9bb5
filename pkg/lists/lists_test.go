package lists_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/lists"
)

func isOdd(n int) bool { return n%2 == 1 }

func TestTheGivenListStaysAsItWas(t *testing.T) {
	given := append(make([]int, 0, 8), 3, 2, 3, 1)
	assert.Equal(t, []int{2}, lists.Without(given, isOdd))
	assert.Equal(t, []int{3, 3, 1}, lists.Only(given, isOdd))
	assert.Equal(t, []int{0, 1, 2, 3}, lists.SortedSet(given, []int{0, 2}))
	assert.Equal(t, []int{3, 2, 3, 1, 7}, lists.Plus(given, 7))
	assert.Equal(t, []int{3, 2, 3, 1, 0}, given[:5], "nothing was written, not even past its end")
}

func TestEnds(t *testing.T) {
	assert.Equal(t, []int{1, 2}, lists.First([]int{1, 2, 3}, 2))
	assert.Equal(t, []int{2, 3}, lists.Last([]int{1, 2, 3}, 2))
	assert.Equal(t, []int{1}, lists.First([]int{1}, 2))
	assert.Equal(t, []int{1}, lists.Last([]int{1}, 2))
}

func TestQuestions(t *testing.T) {
	assert.True(t, lists.All([]int{}, isOdd))
	assert.False(t, lists.All([]int{1, 2}, isOdd))
	first, found := lists.Find([]int{2, 5, 7}, isOdd)
	assert.True(t, found)
	assert.Equal(t, 5, first)
	_, found = lists.Find([]int{2}, isOdd)
	assert.False(t, found)
}
