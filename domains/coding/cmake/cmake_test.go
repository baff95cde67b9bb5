package cmake

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestTheOptionsThatBuildTestsAreSwitchedOn(t *testing.T) {
	const workflow = "jobs: {a: {steps: [{run: cmake -B b -DCHECK_SELF_TEST=ON -DWITH_SSL=ON}]}}"
	const presets = `{"configurePresets": [{"cacheVariables": {"CHECK_SELF_TEST": {"type": "BOOL", "value": true}}}]}`
	for name, test := range map[string]struct {
		list  string
		files fixture.Files
		want  []string
	}{
		"a prefix":           {list: `option(SHOP_BUILD_TESTS "" OFF)`, want: []string{"SHOP_BUILD_TESTS"}},
		"mixed case":         {list: "OPTION(JSON_BuildTests\r\n\"\" OFF)", want: []string{"JSON_BuildTests"}},
		"the project's name": {list: `option(ENABLE_MY_SHOP_TEST "") option(${PROJECT_NAME}_TESTS "")`, want: []string{"ENABLE_MY_SHOP_TEST"}},
		"only a condition":   {list: "if(BUILD_TESTING AND TEST x)\nendif()", want: []string{"BUILD_TESTING"}},
		"not the special":    {list: `option(DISABLE_TESTS "") option(SHOP_CUDA_TEST "") option(SHOP_BUILD_TESTS_HO "") # option(X_TESTS "")`},
		"not a copy's":       {files: fixture.Files{"lib/g/CMakeLists.txt": `project(g) option(gtest_build_tests "")`}},
		"as CI does": {
			list:  `option(CHECK_SELF_TEST "") option(WITH_SSL "")`,
			files: fixture.Files{".github/workflows/ci.yml": workflow},
			want:  []string{"CHECK_SELF_TEST"},
		},
		"as a preset does": {
			list:  `option(CHECK_SELF_TEST "")`,
			files: fixture.Files{"CMakePresets.json": presets},
			want:  []string{"CHECK_SELF_TEST"},
		},
	} {
		files := fixture.Files{listFile: "\ufeffproject(my-shop)\n" + test.list}.With(test.files)
		assert.Equal(t, test.want, testOptions(files.Tree(), "."), name)
	}
}

func TestAChangedFileBehindAnOptionIsReached(t *testing.T) {
	files := fixture.Files{
		listFile: `project(shop)
			option(UTILS "" OFF)
			option(TOOLS "")
			option(FAST "" ON)
			add_library(shop shop.c)
			if(UTILS AND FAST)
				add_library(utils utils.c shop.c)
			else()
				add_library(utils plain.c)
			endif()
			if(TOOLS)
				add_subdirectory(tools)
			endif()`,
		"tools/" + listFile: "add_executable(tool tool.c)",
		"shop.c":            "", "utils.c": "", "plain.c": "", "tools/tool.c": "",
	}.Tree()
	for changed, want := range map[string]string{"shop.c": "", "plain.c": "", "utils.c": "-DUTILS=ON", "tools/tool.c": "-DTOOLS=ON"} {
		got := ""
		for _, check := range reach(files, files, checks(files), []string{changed}) {
			got = strings.Join(check.Command[3:], " ")
		}
		assert.Equal(t, want, got, changed)
	}
}

func TestATestThatIsMovedBehindAnOptionIsNotReached(t *testing.T) {
	const program = "add_executable(a tests/a.c)\nadd_test(a a)\n"
	base := fixture.Files{listFile: "project(shop)\n" + program, "tests/a.c": ""}
	moved := base.With(fixture.Files{listFile: "project(shop)\noption(MORE \"\" OFF)\nif(MORE)\n" + program + "endif()"})
	assert.Empty(t, reach(base.Tree(), moved.Tree(), checks(base.Tree()), []string{"tests/a.c"}))
	assert.Len(t, reach(moved.Tree(), moved.Tree(), checks(base.Tree()), []string{"tests/a.c"}), 1)
}

func TestTestsAreGraftedWithoutTheCode(t *testing.T) {
	for name, test := range map[string]struct{ file, into, from, want string }{
		"a new test goes, and a new source stays": {
			into: "add_library(shop a.c b.c) add_executable(b tests/b.c) target_link_libraries(b shop) add_test(NAME b COMMAND b)",
			from: "add_library(shop a.c)",
			want: "add_library(shop a.c b.c)",
		},
		"a deleted test comes back, in its block": {
			into: "if(UNIX) add_library(shop b.c) endif()",
			from: "if(UNIX) add_library(shop a.c) add_test(NAME a COMMAND a) endif()",
			want: "if(UNIX) add_library(shop b.c) add_test(NAME a COMMAND a) endif()",
		},
		"one list holds both": {
			file: "tests/" + listFile,
			into: "add_executable(all old.c new.c ../src/new.c) target_link_libraries(all shop tax)",
			from: "add_executable(all old.c ../src/old.c) target_link_libraries(all shop gtest)",
			want: "add_executable(all old.c ../src/new.c) target_link_libraries(all shop tax gtest)",
		},
		"a list of names": {
			file: "tests/" + listFile,
			into: "set(names a c)",
			from: "set(names a b)",
			want: "set(names a b)",
		},
		"a test that is turned round": {
			into: "add_test(NAME a COMMAND true) set_tests_properties(b PROPERTIES WILL_FAIL ON) set(V 2)",
			from: "add_test(NAME a COMMAND a) set(V 1)",
			want: "add_test(NAME a COMMAND a) set(V 2)",
		},
		"a test that is hidden": {
			into: "if(FALSE) add_test(a a) endif()",
			from: "add_test(a a)",
			want: "if(FALSE) endif() add_test(a a)",
		},
		"assertions that are switched off": {into: "project(p) add_definitions(-DNDEBUG)", from: "project(p)", want: "project(p)"},
	} {
		if test.file == "" {
			test.file = listFile
		}
		got, configures := settings(test.file, []byte(test.into), []byte(test.from))
		assert.True(t, configures, name)
		assert.Equal(t, format(parse(test.want)), format(parse(string(got))), name)
	}
}

func TestAChangeToTheCodesBuildIsNoChangeToTests(t *testing.T) {
	const into = "# The latest.\r\nproject(contest VERSION 2)\r\nadd_library(shop a.c b.c)\r\nadd_test(a a)\r\n"
	got, _ := settings(listFile, []byte(into), []byte("project(contest VERSION 1)\nadd_library(shop a.c)\nadd_test(a a)\n"))
	assert.Equal(t, into, string(got))
}

func TestAListFileKeepsItsMeaning(t *testing.T) {
	const text = "#[[ a(\n]] IF((A OR B) AND C) # )\nset(x \"a\\\" ) #\" [=[ ]] ]=] -DX=\"a b\")\nENDIF(A)"
	assert.Equal(t, "if(( A OR B ) AND C)\nset(x \"a\\\" ) #\" [=[ ]] ]=] -DX=\"a b\")\nendif()\n", format(parse(text)))
}

func TestWhichFilesAreTests(t *testing.T) {
	for _, name := range []string{"tests/a.c", "unittest/a.h", "src/cart_test.cc", "test.c", "xmltest.cpp", "CartTests.cpp", "test1.c"} {
		assert.True(t, isTest(name), name)
	}
	for _, name := range []string{"src/latest.c", "contest.h", "testament.c", "src/attestation.cc"} {
		assert.False(t, isTest(name), name)
	}
}

func TestARecipeThatMakesNoSenseIsRefused(t *testing.T) {
	files := fixture.Files{listFile: "project(p)"}.Tree()
	for want, recipe := range map[string]contracts.Recipe{
		"tags are for Go":    {Dir: ".", Tags: []string{"a"}},
		"not a CMake option": {Dir: ".", Features: []string{"-P evil"}},
		"no effect":          {Dir: ".", Features: []string{"A"}, Build: "make"},
	} {
		_, err := configure(files, recipe)
		require.ErrorContains(t, err, want)
	}
}
