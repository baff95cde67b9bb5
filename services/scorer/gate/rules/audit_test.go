package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

func TestAudit(t *testing.T) {
	dropped := domain.Audit{Vetoes: []contracts.Veto{{Kind: "citation_lost", Subject: "knuth84", Detail: "it is no longer cited"}}}
	vetoed := []string{"citation_lost: knuth84: it is no longer cited"}
	checkTable(t, audit, []example{
		{name: "the domain has no word"},
		{name: "the domain's veto keeps its kind", audit: dropped, want: vetoed},
		{name: "no waiver lifts it", audit: dropped, spec: allowing("*"), want: vetoed},
		{name: "a note is no veto", audit: domain.Audit{Notes: []string{"A source is new."}}, want: []string{"note: A source is new."}},
	})
}
