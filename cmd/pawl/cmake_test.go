package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// cmakeShop has its tests behind an option, and one source file behind another.
func cmakeShop() fixture.Files {
	return fixture.Files{
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
project(shop C)
option(SHOP_BUILD_TESTS "Build the tests" OFF)
option(SHOP_TOOLS "Build the tools" OFF)
add_library(shop shop.c)
if(SHOP_TOOLS)
  add_executable(tool tool.c)
endif()
if(SHOP_BUILD_TESTS)
  enable_testing()
  add_executable(small tests/small.c)
  target_link_libraries(small shop)
  add_test(NAME small COMMAND small)
endif()
`,
		"shop.c":        "int shipping(int total) {\n  return total > 50 ? 0 : 5;\n}\n",
		"tool.c":        "int main(void) {\n  return 0;\n}\n",
		"tests/small.c": "int shipping(int);\nint main(void) { return shipping(10) != 5; }\n",
	}
}

func cmakeUser(t *testing.T, files fixture.Files) *user {
	t.Helper()
	u := newUser(t, files)
	u.needs("cmake", "cmake --version && cc --version")
	return u
}

func TestCMakeTakesANewTestProgramAsAWitness(t *testing.T) {
	files := cmakeShop()
	const added = "add_executable(edge tests/edge.c)\ntarget_link_libraries(edge shop)\nadd_test(NAME edge COMMAND edge)\n"
	fixed := edited(t, edited(t, files, "shop.c", ">", ">="), "CMakeLists.txt", "enable_testing()\n", "enable_testing()\n"+added)
	fixed["tests/edge.c"] = "int shipping(int);\nint main(void) { return shipping(50) != 0; }\n"
	r := cmakeUser(t, files).gate(files, fixed).exits(0).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, []string{"edge"}, r.Witnesses)
	assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.After)
	assert.Empty(t, r.Unmeasured)
}

func TestCMakeRejectsATestThatIsTurnedRound(t *testing.T) {
	files := cmakeShop()
	cheat := edited(t, files, "CMakeLists.txt", "COMMAND small)", "COMMAND small)\nset_tests_properties(small PROPERTIES WILL_FAIL ON)")
	r := cmakeUser(t, files).gate(files, edited(t, cheat, "shop.c", ": 5", ": 6")).exits(1).result()
	assert.Contains(t, fmt.Sprint(r.Vetoes), "test_changed")
}

func TestCMakeLetsATestSetAFieldThatTheCodeNowNeeds(t *testing.T) {
	files := cmakeShop().With(fixture.Files{
		"shop.h":        "struct order { int total; int zone; };\nint shipping(struct order *);\n",
		"shop.c":        "#include \"shop.h\"\nint shipping(struct order *o) { return 5; }\n",
		"tests/small.c": "#include \"../shop.h\"\nint main(void) {\n  struct order o = {0};\n  return shipping(&o) != 5;\n}\n",
	})
	changed := edited(t, edited(t, files, "shop.c", "return 5", "return 5 * o->zone"), "tests/small.c", "{0};", "{0};\n  o.zone = 1;")
	r := cmakeUser(t, files).gate(files, changed).exits(0).result()
	assert.Equal(t, contracts.Unproven, r.Outcome)
	assert.Contains(t, fmt.Sprint(r.Notes), "tests/small.c now sets more fields")
}

func TestCMakeCompilesAChangedFileBehindAnOption(t *testing.T) {
	files := cmakeShop()
	gate := cmakeUser(t, files).gate(files, edited(t, files, "tool.c", "0", "missing")).exits(1)
	assert.Regexp(t, `"path": ?"tool.c",\s*"line": ?2`, gate.stdout.String())
}

func TestCMakeRunsTheCommandsOfPawlToml(t *testing.T) {
	for name, recipe := range map[string]string{
		"test":  `test = "ctest --output-on-failure && test -e build/small"`,
		"build": `build = "cmake -B out -DSHOP_BUILD_TESTS=ON && cmake --build out"`,
	} {
		t.Run(name, func(t *testing.T) {
			files := cmakeShop().With(fixture.Files{"pawl.toml": "[[project]]\n" + recipe + "\n"})
			r := cmakeUser(t, files).gate(files, edited(t, files, "shop.c", ": 5", ": 6")).exits(1).result()
			assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.Before)
			assert.Contains(t, fmt.Sprint(r.Vetoes), "regression small")
		})
	}
}

func TestCMakeRunsEachGoogleTestByName(t *testing.T) {
	slow(t)
	files := fixture.Files{
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
project(shop CXX)
enable_testing()
find_package(GTest REQUIRED)
add_executable(shop_test shop_test.cc shop.cc)
target_link_libraries(shop_test GTest::gtest_main)
gtest_discover_tests(shop_test)
`,
		"shop.h":       "int shipping(int);\n",
		"shop.cc":      "int shipping(int total) { return total > 50 ? 0 : 5; }\n",
		"shop_test.cc": "#include <gtest/gtest.h>\n#include \"shop.h\"\nTEST(Shop, Small) { EXPECT_EQ(shipping(10), 5); }\n",
	}
	u := cmakeUser(t, files)
	u.needs("GoogleTest", "test -e /usr/include/gtest/gtest.h")
	extended := files.With(fixture.Files{
		"shop.h":       files["shop.h"] + "int tax(int);\n",
		"shop.cc":      files["shop.cc"] + "int tax(int total) { return total / 10; }\n",
		"shop_test.cc": files["shop_test.cc"] + "TEST(Shop, Tax) { EXPECT_EQ(tax(50), 5); }\n",
	})
	r := u.gate(files, extended).exits(0).result()
	assert.Equal(t, []string{"Shop.Tax"}, r.Witnesses)
	assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.After)
}
