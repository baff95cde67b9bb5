package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/domain"
)

func TestAMissingDocumentIsRefusedInPlainWords(t *testing.T) {
	check, err := domain.Schema(`{"type": "object"}`).Checker()
	require.NoError(t, err)
	require.EqualError(t, check(""), `type: the value has type "null", want "object"`)
}
