package config

import (
	"fmt"
	"regexp"
)

// MCPServer is a server whose tools a model may use. It has a Command or a URL.
type MCPServer struct {
	Name    string   `toml:"name"`
	Command []string `toml:"command"`
	// Env names the variables that the command gets.
	Env []string `toml:"env"`
	URL string   `toml:"url"`
	// Token names the variable that holds a bearer token for the URL.
	Token string `toml:"token_env"`
	// Allow names the tools that need no approval. "*" names all.
	Allow []string `toml:"allow"`
}

var serverName = regexp.MustCompile(`^[A-Za-z][\w-]{0,31}$`)

func validateServers(servers []MCPServer) error {
	seen := map[string]bool{}
	for _, s := range servers {
		if !serverName.MatchString(s.Name) || seen[s.Name] || (len(s.Command) == 0) == (s.URL == "") {
			return fmt.Errorf("mcp: %q needs a name of its own, of letters, digits, - or _, and either a command or a url", s.Name)
		}
		seen[s.Name] = true
	}
	return nil
}
