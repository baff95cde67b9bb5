package prompt

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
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
	if !s.libraries.has(library) {
		// The goal was opened by a release that had no such words.
		return stockLibraries().Render(library, values)
	}
	return s.libraries.Render(library, values)
}

var stockLibraries = sync.OnceValue(func() Libraries {
	// A test shows that the built-in bundle has no fault.
	stock, _ := Open("")
	return stock.Libraries
})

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
		reply, err := blob.GetJSON[contracts.Message](ctx, s.blobs, entry.Blob)
		if entry.Earlier {
			// A provider may bind reasoning to the exact messages before it, and this goal's differ from the earlier one's.
			reply.Native = ""
		}
		return reply, err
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
		messages := s.Render(Explore, packetValues(packet))
		if entry.Tolerates {
			messages = append(messages, s.Render(Notice+"/tolerated", nil)...)
		}
		return Text(messages), err
	case contracts.EntryCorrection:
		return s.correction(ctx, entry)
	case contracts.EntryContinued:
		if entry.Reply == "" {
			return notice(entry.Text), nil
		}
		return notice(entry.Text) + "\n\n" + Text(s.Render(Notice+"/more", Values{"reply": entry.Reply})), nil
	case contracts.EntryPreview:
		packet, err := blob.GetJSON[contracts.Packet](ctx, s.blobs, entry.Blob)
		values := packetValues(packet)
		return notice(cmp.Or(strings.TrimSpace(values["findings"]+"\n"+values["directions"]), "They find nothing wrong.")), err
	default:
		return notice(entry.Text), nil
	}
}

// correction renders the gate's answer to a submission, with what the actuator should know of its changes to tests.
func (s Speaker) correction(ctx context.Context, entry contracts.Entry) (string, error) {
	packet, err := blob.GetJSON[contracts.Packet](ctx, s.blobs, entry.Blob)
	// The gate directs an actuator to put a changed test back, which is wrong for one that it has declared.
	declared := strings.Split(entry.Reply, "\n")
	packet.Directions = lists.Without(packet.Directions, func(d contracts.Direction) bool {
		return entry.Reply != "" && slices.Contains(declared, d.Subject)
	})
	messages := s.Render(Correct, packetValues(packet))
	if entry.Reply != "" {
		messages = append(messages, s.Render(Notice+"/declared", Values{"text": entry.Reply})...)
	}
	if entry.Text != "" {
		messages = append(messages, s.Render(Notice+"/undeclared", Values{"text": entry.Text})...)
	}
	return Text(messages), err
}
