package worksite

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func TestCodeThatFetchesSeesNoPasswordInAnAddress(t *testing.T) {
	given := []string{"INDEX=https://me:p@ss@one.example/simple http://token@two.example", "REGISTRY=https://one.example/@scope/name"}
	want := []string{"INDEX=https://one.example/simple http://two.example", "REGISTRY=https://one.example/@scope/name"}
	assert.Equal(t, want, withoutPasswords(given))
}

func TestTheOperatorsGrantsNameTheirRegistries(t *testing.T) {
	dir := fixture.Dir(t, fixture.Files{
		".npmrc": "@shop:registry=https://npm.shop.test/\r\n//tokens.shop.test:8443/:_authToken=${NPM_TOKEN}\r\n",
		".netrc": "machine git.shop.test\n  login me\n",
	})
	t.Setenv("SHOP_INDEX", "https://me:secret@pypi.shop.test/simple")
	hosts := hostsInGrant(config.Grant{Env: []string{"SHOP_INDEX"}, Read: []string{dir, dir + "/.npmrc", dir + "/.netrc"}})
	assert.Equal(t, "[pypi.shop.test npm.shop.test tokens.shop.test:8443 git.shop.test]", fmt.Sprint(hosts))
}
