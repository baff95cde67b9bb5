package rust

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/domain"
)

func TestAMissingProgramIsNamed(t *testing.T) {
	folders := func(programs fixture.Files) []string { return []string{fixture.Dir(t, programs)} }
	complete := folders(fixture.Files{"cargo": "", "cc": ""})
	require.NoError(t, missingProgram(complete, ""))
	require.ErrorContains(t, missingProgram(folders(fixture.Files{"cc": ""}), ""), "cargo is not")
	require.ErrorContains(t, missingProgram(folders(fixture.Files{"cargo": ""}), ""), "cc is not installed")
	require.ErrorContains(t, missingProgram(complete, "[target."+host().triple+"]\nlinker = \"clang\"\n"), "the linker clang")
}

func TestFetchGetsOnlyTheSourcesOfCrates(t *testing.T) {
	config := func(text string) domain.Files { return fixture.Files{".cargo/config.toml": text}.Tree() }
	base := config("[build]\nrustc-wrapper = \"./run\"\n" +
		"[registries.own]\nindex = \"sparse+https://own.example/\"\ncredential-provider = \"./run\"\n")
	candidate := config("[registries.own]\nindex = \"sparse+https://other.example/\"\n[patch.crates-io]\nitoa = { path = \"forks/itoa\" }\n")
	given := fetchConfig(domain.Project{Dir: "api", Base: base, Files: candidate}, "/w")
	assert.Contains(t, given, "own.example")
	assert.Contains(t, given, "/w/forks/itoa")
	assert.NotContains(t, given, "other.example")
	assert.NotContains(t, given, "./run")
}

func TestAPinnedChannelIsNeverAPath(t *testing.T) {
	for text, want := range map[string]string{
		"1.80\r\n": "1.80",
		"[toolchain]\nchannel = 'nightly-2025-01-01' # for simd\n": "nightly-2025-01-01",
		"[toolchain]\nchannel = \"../own\"\npath = \"own\"\n":      "",
	} {
		assert.Equal(t, want, pinnedChannel(fixture.Files{"rust-toolchain": text}.Tree(), "api"))
	}
}
