package snapshot

import (
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// secretFiles holds patterns, in lower case, for the files that people keep secrets in.
var secretFiles = []string{
	"**/{.env,.env.*,.env-*,.env_*,*.env,.envrc,.flaskenv,.dev.vars,.secrets}",
	"**/{.netrc,_netrc,.pypirc,.pgpass,.my.cnf,.git-credentials,.htpasswd,.vault-token,kubeconfig,master.key}",
	"**/{id_rsa,id_dsa,id_ecdsa,id_ed25519,*.p12,*.pfx,*.jks,*.keystore,*.kdbx,*.ppk}",
	"**/{*.tfstate,*.tfstate.backup,*.tfvars,*.tfvars.json}",
	"**/{credentials,secrets}.{json,toml,yaml,yml,ini}",
	"**/client_secret*.json",
	"**/{.ssh,.aws,.gnupg,.kube}/**",
	"**/.docker/config.json",
}

// exampleName matches the name of a file that shows which secrets are needed, and holds none.
var exampleName = regexp.MustCompile(`[._-](example|sample|template|tmpl|dist|defaults?)($|\.)|^(example|sample|template)\.`)

// maybeSecretFiles holds patterns for the files that are as often harmless. What they hold decides.
const maybeSecretFiles = "**/{*.pem,*.key,*.json,.npmrc,.yarnrc.yml}"

// secretContent matches a private key, or a registry's token that is not taken from a variable.
var secretContent = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----|` +
	`(?m)(?:_authToken|_auth|_password) *= *[^$\s"']|npmAuth(?:Token|Ident): *"?[^$\s"]`)

// searchedBytes is how much of a file is read, since keys and tokens stand near the start.
const searchedBytes = 16 << 10

// holdsSecrets reports whether a file of a workspace is one that usually does.
func holdsSecrets(name, fullPath string) bool {
	name = strings.ToLower(name)
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }
	switch {
	case exampleName.MatchString(path.Base(name)):
		return false
	case slices.ContainsFunc(secretFiles, matches):
		return true
	case !matches(maybeSecretFiles):
		return false
	}
	file, err := os.Open(fullPath)
	if err != nil {
		// Git will fail to read it too, and say so.
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, searchedBytes))
	return secretContent.Match(start)
}
