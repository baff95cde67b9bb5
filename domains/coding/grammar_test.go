package coding_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/domains/coding/cmake"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/domains/coding/maven"
	"github.com/pawl-dev/pawl/domains/coding/python"
	"github.com/pawl-dev/pawl/domains/coding/rust"
	"github.com/pawl-dev/pawl/domains/coding/typescript"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

var roleNames = []string{"import", "function", "group", "test", "test-only", "ambient", "assertion", "control"}

// outline lists each statement that has a name or a role, with its lines.
func outline(file *syntax.File) string {
	var entries []string
	for s := range syntax.Walk(file.Statements...) {
		words := strings.Fields(s.Name)
		for role, name := range roleNames {
			if s.Is(syntax.Role(role)) {
				words = append(words, name)
			}
		}
		if len(words) > 0 {
			entries = append(entries, fmt.Sprintf("%d-%d %s", s.Line, s.LastLine, strings.Join(words, " ")))
		}
	}
	return strings.Join(entries, "; ")
}

var outlines = []struct {
	plugin     language.Language
	text, want string
}{
	{golang.Language(), `package cart
import (
	"testing"
)
var rows = []row{
	{"a }", 1},
}
func (c *Cart) Total(n int) (int, error) { return n, nil } // {
func TestTotal(t *testing.T) {
	for i := 0; i < 3; i++ {
		if got := Total(i); got != 3 {
			t.Errorf("got %d", got)
		} else {
			require.NoError(t,
				err)
		}
	}
}`, "1-1 import; 2-4 import; 5-7 rows; 8-8 Total function; 9-18 TestTotal function test; 10-17 control; 11-16 control; " +
		"12-12 assertion; 14-15 assertion"},

	{python.Language(), `from cart import (total,
    tax)
LIMIT = 1 + \
    2
class TestCart:
    """Don't: {"""
    def setUp(self): self.n = 1
    @pytest.mark.parametrize("n", [
        1])
    async def test_total(self, n):
        if n:
            assert total(n) == 3  # (
        else:
            with pytest.raises(ValueError):
                tax(n)
def helper():
    pass`, "1-2 import; 3-4 LIMIT; 5-15 TestCart group; 7-7 setUp function ambient; 8-15 test_total function test; 11-15 control; " +
		"12-12 assertion; 14-15 assertion; 16-17 helper function"},

	{typescript.Language(), `import { total } from "./cart"
export const half = (n: number): number => n / 2
const quote = /["(]/g
class Cart {
  async total(n: number): Promise<number> {
    if (n) { return 1 }
  }
}
describe('cart', () => {
  beforeEach(() => { reset() });
  it.each([[1, 2]])("adds %i", async (a, b) => {
    expect(total(a))
      .toBe(b)
  })
})`, "1-1 import; 2-2 half function; 3-3 quote; 4-8 Cart group; 5-7 total function; 6-6 control; 9-15 cart group; 10-10 ambient; " +
		"11-14 adds %i test; 12-13 assertion"},

	{rust.Language(), `use std::{fmt, io};
pub const LIMIT: u32 = 3;
impl<'a> Cart<'a> {
    pub fn total(&'a self) -> u32 {
        if self.is('}') { 1 } else { 2 }
    }
}
#[cfg(test)]
mod tests {
    #[test]
    fn totals() {
        let cart = Cart { n: 1 };
        assert_eq!(cart.total(), 1);
    }
}`, "1-1 import; 2-2 LIMIT; 3-7 group; 4-6 total function; 5-5 control; 8-15 tests group test-only; " +
		"10-14 totals function test test-only; 13-13 assertion"},

	{maven.Language(), `import org.junit.jupiter.api.Test;
class CartTest {
  private final int limit = 3;
  @Test
  void totals() throws Exception {
    for (int i = 0; i < 3; i++) { assertEquals(1, total(i)); }
  }
}`, "1-1 import; 2-8 CartTest group; 3-3 limit; 4-7 totals function test; 6-6 control; 6-6 assertion"},

	{cmake.Language(), `#include "cart.h"
static int total(int n) {
  return n;
}
TEST(Cart, Totals) {
  EXPECT_EQ(total(1), 1);
}`, "1-1 import ambient; 2-4 total function; 5-7 Totals test; 6-6 assertion"},
}

func TestEachGrammarFindsStatementsAndTheirRoles(t *testing.T) {
	for _, c := range outlines {
		t.Run(c.plugin.Name(), func(t *testing.T) {
			assert.Equal(t, c.want, outline(c.plugin.Grammar.Parse(c.text)))
			asWindowsSavesIt := "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")
			assert.Equal(t, c.want, outline(c.plugin.Grammar.Parse(asWindowsSavesIt)))
		})
	}
}

func TestEveryTokenOfABrokenFileIsInAStatement(t *testing.T) {
	for _, c := range outlines {
		for cut := range len(c.text) {
			for _, text := range []string{c.text[:cut], c.text[cut:]} {
				file := c.plugin.Grammar.Parse(text)
				for i, token := range file.Tokens {
					assert.True(t, token.Text == ";" || file.Holding(i) != nil, "%q of %q", token.Text, text)
				}
			}
		}
	}
}
