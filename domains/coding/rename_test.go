package coding

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func adding(name string) string { return "def " + name + "(items):\n    return sum(items) + 1\n" }

func rounding(name string) string {
	return "def " + name + "(x, places=2):\n    return round(x, places)\n"
}

func renamesIn(base, change tree) renames {
	// A tree in memory can always be read.
	files, _ := readVersions(base.with(change).files(), base.files(), slices.Sorted(maps.Keys(change)))
	return someLanguages.findRenames(files)
}

func TestFindingRenames(t *testing.T) {
	for name, c := range map[string]struct {
		base, change tree
		want         renames
	}{
		"a function": {
			base:   tree{"cart.py": adding("total")},
			change: tree{"cart.py": adding("subtotal")},
			want:   renames{"total": "subtotal"},
		},
		"two functions that also change places": {
			base:   tree{"cart.py": adding("a") + rounding("b")},
			change: tree{"cart.py": rounding("c") + adding("d")},
			want:   renames{"a": "d", "b": "c"},
		},
		"a file, whose name is what others import": {
			base:   tree{"cart.py": adding("total")},
			change: tree{"cart.py": "", "basket.py": adding("total")},
			want:   renames{"cart": "basket"},
		},
		"a function that moves to another file under a new name": {
			base:   tree{"cart.py": "x = 1\n" + adding("total"), "sums.py": "y = 2\n"},
			change: tree{"cart.py": "x = 1\n", "sums.py": "y = 2\n" + adding("subtotal")},
			want:   renames{"total": "subtotal"},
		},
		"a move alone is no rename": {
			base:   tree{"cart.py": "x = 1\n" + adding("total"), "sums.py": "y = 2\n"},
			change: tree{"cart.py": "x = 1\n", "sums.py": "y = 2\n" + adding("total")},
			want:   renames{},
		},
		"a name that is still declared is not renamed": {
			base:   tree{"cart.py": adding("total")},
			change: tree{"cart.py": adding("subtotal") + rounding("total")},
			want:   renames{},
		},
		"unlike code is no rename": {
			base:   tree{"cart.py": adding("total")},
			change: tree{"cart.py": "class Cart:\n    pass\n"},
			want:   renames{},
		},
		"a test's own names are not followed": {
			base:   tree{"test_cart.py": adding("test_total")},
			change: tree{"test_cart.py": adding("test_subtotal")},
			want:   renames{},
		},
		"of two that are equally alike, the first by name wins": {
			base:   tree{"a.py": "x = 1\n", "b.py": "y = 2\n", "cart.py": "class Cart(Base): pass\n"},
			change: tree{"a.py": "class Trolley(Base): ...\nx = 1\n", "b.py": "class Basket(Base): ...\ny = 2\n", "cart.py": "\n"},
			want:   renames{"Cart": "Basket"},
		},
	} {
		assert.Equal(t, c.want, renamesIn(c.base, c.change), name)
	}
}

func TestARewriteOfVeryManyNamesIsNotFollowed(t *testing.T) {
	renamed := func(count int) renames {
		var before string
		for i := range count {
			before += adding(fmt.Sprint("old", i))
		}
		return renamesIn(tree{"cart.py": before}, tree{"cart.py": adding("fresh")})
	}
	assert.Len(t, renamed(500), 500)
	assert.Empty(t, renamed(501))
}

func TestOldTestsFollowRenames(t *testing.T) {
	base := func(test string) tree { return tree{"cart.py": adding("total"), "test_cart.py": test} }
	change := func(test string) tree { return tree{"cart.py": adding("subtotal"), "test_cart.py": test} }
	for name, c := range map[string]graftCase{
		"the old test takes the new name, and keeps what it expects": {
			base:   base("assert total([1]) == 2\n"),
			change: change("assert subtotal([1]) == 99\n"),
			left:   change("assert subtotal([1]) == 2\n"),
		},
		"only whole names change": {
			base:   base("assert total(totals) == grand_total\n"),
			change: change("assert subtotal([])\n"),
			left:   change("assert subtotal(totals) == grand_total\n"),
		},
		"a line that the new test still has is left alone": {
			base:   base("assert total([1])\nassert invoice.total\n"),
			change: change("assert subtotal([1])\n  assert invoice.total\n"),
			left:   change("assert subtotal([1])\nassert invoice.total\n"),
		},
		"a name that the new test does not use is not followed": {
			base:   base("assert total([1]) == 2\n"),
			change: change("assert True\n"),
			left:   change("assert total([1]) == 2\n"),
		},
		"a test inside a source file follows too": {
			base:   tree{"lib.rs": "fn tax(n: u8) -> u8 { n }\n#[test]\nfn t() { assert_eq!(tax(1), 1); }\n"},
			change: tree{"lib.rs": "fn vat(n: u8) -> u8 { n }\n#[test]\nfn t() { vat(1); }\n"},
			left:   tree{"lib.rs": "fn vat(n: u8) -> u8 { n }\n#[test]\nfn t() { assert_eq!(vat(1), 1); }\n"},
		},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, contracts.PartTests) })
	}
}
