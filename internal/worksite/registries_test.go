package worksite

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCodeThatFetchesSeesNoPasswordInAnAddress(t *testing.T) {
	given := []string{"INDEX=https://me:p@ss@one.example/simple http://token@two.example", "REGISTRY=https://one.example/@scope/name"}
	want := []string{"INDEX=https://one.example/simple http://two.example", "REGISTRY=https://one.example/@scope/name"}
	assert.Equal(t, want, withoutPasswords(given))
}
