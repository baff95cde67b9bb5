package view

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML returns a value with the keys that it has in JSON, in their order.
func YAML(value any) string {
	// The value is plain data, so this cannot fail.
	data, _ := json.Marshal(value)
	var node yaml.Node
	if err := yaml.Unmarshal(data, &node); err != nil {
		return string(data) + "\n"
	}
	clearStyles(&node)

	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	// The node has just been decoded, so this cannot fail either.
	_ = encoder.Encode(&node)
	return text.String()
}

// clearStyles makes a node forget the braces and the quotes that it had as JSON.
func clearStyles(node *yaml.Node) {
	node.Style = 0
	for _, child := range node.Content {
		clearStyles(child)
	}
}
