package objectstore

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	chunkSize = 256 << 10
	// RenewAfter is by how much a blob that was just put may look older.
	RenewAfter = 10 * time.Minute
)

// objects keeps blobs in the layout of a JetStream object store. The library's
// own calls would need every user to have the rights to purge and to create consumers.
type objects struct {
	js     jetstream.JetStream
	stream jetstream.Stream
	bucket string
}

func (o objects) chunkSubject(nuid string) string { return "$O." + o.bucket + ".C." + nuid }

func (o objects) infoPrefix() string { return "$O." + o.bucket + ".M." }

func (o objects) infoSubject(digest contracts.Digest) string {
	return o.infoPrefix() + base64.URLEncoding.EncodeToString([]byte(digest))
}

// info returns the latest description of a blob. One that is deleted or cannot be read counts as not found.
func (o objects) info(ctx context.Context, subject string) (info jetstream.ObjectInfo, err error) {
	m, err := persist.Last(ctx, o.js.Conn(), o.stream, subject)
	if err != nil {
		return info, err
	}
	if m == nil || json.Unmarshal(m.Data, &info) != nil || info.Deleted || info.NUID == "" {
		return info, blob.ErrNotFound
	}
	info.ModTime = m.Time
	return info, nil
}

func (o objects) Has(ctx context.Context, digest contracts.Digest) (bool, error) {
	_, err := o.info(ctx, o.infoSubject(digest))
	if errors.Is(err, blob.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (o objects) Renew(ctx context.Context, digest contracts.Digest) (bool, error) {
	if o.bucket == heldOutBucket {
		// Those who write there may not read.
		return false, nil
	}
	whole, err := blob.IsWhole(ctx, o, digest)
	if !whole {
		return false, err
	}
	info, err := o.info(ctx, o.infoSubject(digest))
	if errors.Is(err, blob.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if time.Since(info.ModTime) < RenewAfter {
		return true, nil
	}
	return true, o.writeInfo(ctx, info)
}

func (o objects) publish(ctx context.Context, subject string, data []byte) error {
	return persist.Publish(ctx, o.js, &nats.Msg{Subject: subject, Data: data, Header: nats.Header{jetstream.MsgIDHeader: {rand.Text()}}})
}

func (o objects) writeInfo(ctx context.Context, info jetstream.ObjectInfo) error {
	data, err := json.Marshal(info)
	if err != nil {
		return err
	}
	return o.publish(ctx, o.infoSubject(contracts.Digest(info.Name)), data)
}

func (o objects) Write(ctx context.Context, digest contracts.Digest, content io.Reader) error {
	info := jetstream.ObjectInfo{ObjectMeta: jetstream.ObjectMeta{Name: string(digest)}, Bucket: o.bucket, NUID: rand.Text()}
	sum := sha256.New()
	for {
		chunk, err := io.ReadAll(io.TeeReader(io.LimitReader(content, chunkSize), sum))
		if err != nil {
			return err
		}
		if len(chunk) == 0 {
			info.Digest = jetstream.GetObjectDigestValue(sum)
			return o.writeInfo(ctx, info)
		}
		if err := o.publish(ctx, o.chunkSubject(info.NUID), chunk); err != nil {
			return err
		}
		info.Chunks++
		info.Size += uint64(len(chunk))
	}
}

func (o objects) Open(ctx context.Context, digest contracts.Digest) (io.ReadCloser, error) {
	info, err := o.info(ctx, o.infoSubject(digest))
	if err != nil {
		return nil, err
	}
	content, pipe := io.Pipe()
	go func() { pipe.CloseWithError(o.copy(ctx, pipe, info)) }()
	return content, nil
}

func (o objects) copy(ctx context.Context, w io.Writer, info jetstream.ObjectInfo) error {
	var after uint64
	for n := range info.Chunks {
		m, err := persist.Next(ctx, o.js.Conn(), o.stream, o.chunkSubject(info.NUID), after)
		if err != nil {
			return err
		}
		if m == nil {
			return fmt.Errorf("%w, and it has %d of its %d chunks", blob.ErrCorrupt, n, info.Chunks)
		}
		if _, err := w.Write(m.Data); err != nil {
			return err
		}
		after = m.Sequence
	}
	return nil
}

func (o objects) Sweep(ctx context.Context, keep map[contracts.Digest]bool, before time.Time) (swept blob.Swept, err error) {
	subjects, err := persist.Subjects(ctx, o.js, "OBJ_"+o.bucket, o.infoPrefix()+">")
	if err != nil {
		return swept, err
	}
	live := map[string]bool{}
	for subject, copies := range subjects {
		info, err := o.info(ctx, subject)
		if errors.Is(err, blob.ErrNotFound) {
			continue
		}
		if err != nil {
			return swept, err
		}
		_, isWanted := keep[contracts.Digest(info.Name)]
		stays := isWanted || info.ModTime.After(before)
		live[o.chunkSubject(info.NUID)] = stays
		switch {
		case !stays:
			swept.Blobs++
			swept.Bytes += int64(info.Size)
			err = persist.Purge(ctx, o.js.Conn(), o.stream, subject)
		case copies > 1:
			// Each renewal has left a copy of the info, and only the latest counts.
			err = persist.Purge(ctx, o.js.Conn(), o.stream, subject, jetstream.WithPurgeKeep(1))
		}
		if err != nil {
			return swept, err
		}
	}
	return swept, o.sweepChunks(ctx, live, before)
}

// sweepChunks removes the old chunks that no blob names: those of swept blobs, and of uploads that were cut short or made twice.
func (o objects) sweepChunks(ctx context.Context, live map[string]bool, before time.Time) error {
	chunks, err := persist.Subjects(ctx, o.js, "OBJ_"+o.bucket, o.chunkSubject(">"))
	if err != nil {
		return err
	}
	for subject := range chunks {
		if live[subject] {
			continue
		}
		last, err := persist.Last(ctx, o.js.Conn(), o.stream, subject)
		if last != nil && !last.Time.After(before) {
			err = persist.Purge(ctx, o.js.Conn(), o.stream, subject)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
