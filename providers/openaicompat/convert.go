package openaicompat

import (
	"charm.land/fantasy"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

func toCall(request provider.Request) (call fantasy.Call) {
	for _, m := range request.Messages {
		call.Prompt = append(call.Prompt, fantasy.Message{Role: fantasy.MessageRole(m.Role), Content: toParts(m)})
	}
	for _, t := range request.Tools {
		call.Tools = append(call.Tools, fantasy.FunctionTool{Name: t.Name, Description: t.Description, InputSchema: t.Schema})
	}
	if request.MaxOutputTokens > 0 {
		call.MaxOutputTokens = &request.MaxOutputTokens
	}
	return call
}

func toParts(m contracts.Message) (parts []fantasy.MessagePart) {
	if m.Role == contracts.RoleTool {
		return append(parts, fantasy.ToolResultPart{ToolCallID: m.Answers, Output: fantasy.ToolResultOutputContentText{Text: m.Text}})
	}
	if m.Reasoning != "" {
		parts = append(parts, fantasy.ReasoningPart{Text: m.Reasoning})
	}
	if m.Text != "" {
		parts = append(parts, fantasy.TextPart{Text: m.Text})
	}
	for _, call := range m.Calls {
		parts = append(parts, fantasy.ToolCallPart{ToolCallID: call.ID, ToolName: call.Tool, Input: call.Arguments})
	}
	return parts
}

func fromResponse(response *fantasy.Response) provider.Reply {
	reply := provider.Reply{
		Message: contracts.Message{Text: response.Content.Text(), Reasoning: response.Content.ReasoningText()},
		// The library takes cached tokens out of the input, but budgets count them.
		InputTokens: response.Usage.InputTokens + response.Usage.CacheReadTokens, OutputTokens: response.Usage.OutputTokens,
	}
	for _, call := range response.Content.ToolCalls() {
		reply.Message.Calls = append(reply.Message.Calls, contracts.ToolCall{ID: call.ToolCallID, Tool: call.ToolName, Arguments: call.Input})
	}
	return reply
}
