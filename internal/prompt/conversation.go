package prompt

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"sync"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Speaker renders one goal's prompts.
type Speaker struct {
	libraries Libraries
	values    Values
	blobs     blob.Store
	// rendered holds each entry's message, so that a turn reads only what is new.
	rendered *sync.Map
}

// NewSpeaker reads the libraries that a spec holds.
func NewSpeaker(spec contracts.Spec, blobs blob.Store) (Speaker, error) {
	libraries, err := Parse(spec.Prompts)
	return Speaker{libraries: libraries, values: specValues(spec), blobs: blobs, rendered: new(sync.Map)}, err
}

// Render returns a library, with some variables beside the goal's.
func (s Speaker) Render(library string, more Values) []contracts.Message {
	values := maps.Clone(s.values)
	maps.Copy(values, more)
	return s.libraries.Render(library, values)
}

// Text joins messages for a reader that has no roles.
func Text(messages []contracts.Message) string {
	var parts []string
	for _, m := range messages {
		parts = append(parts, m.Text)
	}
	return strings.Join(parts, "\n\n")
}

// Transcript returns a message for each entry. An entry always renders the same,
// so every request extends the one before and the provider's prompt cache hits.
func (s Speaker) Transcript(ctx context.Context, transcript []contracts.Entry) ([]contracts.Message, error) {
	messages := make([]contracts.Message, len(transcript))
	for i, entry := range transcript {
		if known, found := s.rendered.Load(entry); found {
			messages[i] = known.(contracts.Message)
			continue
		}
		m, err := s.message(ctx, entry)
		if err != nil {
			return nil, err
		}
		messages[i] = m
		s.rendered.Store(entry, m)
	}
	return messages, nil
}

// message renders one entry: a turn of the model's as it was stored, the result of a call, or something that Pawl says.
func (s Speaker) message(ctx context.Context, entry contracts.Entry) (contracts.Message, error) {
	if entry.Kind == contracts.EntryModel {
		return blob.GetJSON[contracts.Message](ctx, s.blobs, entry.Blob)
	}
	role := contracts.RoleUser
	if entry.Call != "" {
		role = contracts.RoleTool
	}
	text, err := s.text(ctx, entry)
	return contracts.Message{Role: role, Answers: entry.Call, Text: text}, err
}

// text returns the words for an entry that is not the model's own.
func (s Speaker) text(ctx context.Context, entry contracts.Entry) (string, error) {
	notice := func(text string) string {
		return Text(s.Render(Notice+"/"+string(entry.Kind), Values{"text": text, "reply": entry.Reply}))
	}
	switch entry.Kind {
	case contracts.EntryOutput:
		text, err := s.blobs.Get(ctx, entry.Blob)
		return cmp.Or(string(text), "[no output]"), err
	case contracts.EntryRefusal:
		text, err := s.blobs.Get(ctx, entry.Blob)
		return notice(string(text)), err
	case contracts.EntryApproach, contracts.EntrySummary:
		m, err := blob.GetJSON[contracts.Message](ctx, s.blobs, entry.Blob)
		return notice(m.Text), err
	case contracts.EntryBrief:
		packet, err := blob.GetJSON[contracts.Packet](ctx, s.blobs, entry.Blob)
		return Text(s.Render(Explore, packetValues(packet))), err
	case contracts.EntryCorrection:
		packet, err := blob.GetJSON[contracts.Packet](ctx, s.blobs, entry.Blob)
		return Text(s.Render(Correct, packetValues(packet))), err
	case contracts.EntryPreview:
		packet, err := blob.GetJSON[contracts.Packet](ctx, s.blobs, entry.Blob)
		values := packetValues(packet)
		return notice(cmp.Or(strings.TrimSpace(values["findings"]+"\n"+values["directions"]), "They find nothing wrong.")), err
	default:
		return notice(entry.Text), nil
	}
}
