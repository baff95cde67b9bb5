package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestBarrier(t *testing.T) {
	breaching := func(breach contracts.Breach) contracts.Diff {
		return contracts.Diff{Breaches: []contracts.Breach{breach}}
	}
	protected := breaching(contracts.Breach{Path: "ci/run.yml", Detail: "it configures CI", Protected: true})
	patch := contracts.Spec{Patch: "a patch"}
	allowed := contracts.Spec{Options: contracts.Options{AllowPath: []string{"ci/**"}}}
	checkTable(t, barrier, []example{
		{name: "a model edits a protected file", diff: protected, want: []string{"barrier: ci/run.yml: it configures CI"}},
		{name: "the user allows the path", diff: protected, spec: allowed, want: []string{"waived barrier: ci/run.yml"}},
		{
			name: "a person's patch edits one",
			diff: protected,
			spec: patch,
			want: []string{"note: The patch edits ci/run.yml, which is protected: it configures CI."},
		},
		{
			name: "a person's patch adds a credential",
			diff: breaching(contracts.Breach{Path: "keys.go", Detail: "it adds a key", Protected: true, Always: true}),
			spec: patch,
			want: []string{"barrier: keys.go: it adds a key"},
		},
		{
			name: "no path lifts a policy's denial",
			diff: breaching(contracts.Breach{Path: "ci/run.yml", Detail: "a policy denies it"}),
			spec: allowed,
			want: []string{"barrier: ci/run.yml: a policy denies it"},
		},
	})
}
