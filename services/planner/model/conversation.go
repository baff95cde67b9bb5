package model

import (
	"context"
	"encoding/json"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// conversation renders a transcript. Each entry always renders the same, so
// every request extends the one before and the provider's prompt cache hits.
func conversation(ctx context.Context, blobs blob.Store, spec contracts.Spec, transcript []contracts.Entry) ([]contracts.Message, error) {
	library, err := prompt.Parse(spec.Prompts)
	if err != nil {
		return nil, err
	}
	system, err := library.Render(prompt.System, prompt.Data{Spec: spec})
	if err != nil {
		return nil, err
	}
	messages := []contracts.Message{{Role: contracts.RoleSystem, Text: system}}
	for _, entry := range transcript {
		message, err := render(ctx, blobs, library, spec, entry)
		if err != nil {
			return nil, err
		}
		messages = append(messages, message)
	}
	return messages, nil
}

func render(ctx context.Context, blobs blob.Store, library prompt.Library, spec contracts.Spec, entry contracts.Entry) (m contracts.Message, err error) {
	if entry.Kind == contracts.EntryModel {
		m, err = blob.GetJSON[contracts.Message](ctx, blobs, entry.Blob)
		return replayable(m), err
	}
	if m.Role, m.Answers = contracts.RoleUser, entry.Call; entry.Call != "" {
		m.Role = contracts.RoleTool
	}
	if entry.Kind == contracts.EntryOutput {
		text, err := blobs.Get(ctx, entry.Blob)
		m.Text = string(text)
		return m, err
	}
	data := prompt.Data{Spec: spec}
	if entry.Blob != "" {
		if data.Packet, err = blob.GetJSON[contracts.Packet](ctx, blobs, entry.Blob); err != nil {
			return m, err
		}
	}
	m.Text, err = library.Render(string(entry.Kind), data)
	return m, err
}

// replayable fills in what servers refuse to be sent back: broken arguments and empty turns.
func replayable(m contracts.Message) contracts.Message {
	for i, call := range m.Calls {
		if !json.Valid([]byte(call.Arguments)) {
			m.Calls[i].Arguments = "{}"
		}
	}
	if m.Text == "" && len(m.Calls) == 0 {
		m.Text = "(no reply)"
	}
	return m
}
