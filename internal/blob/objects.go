package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const bucket = "PAWL_BLOBS"

// InJetStream returns the cluster's store, and creates its bucket if that is missing.
func InJetStream(ctx context.Context, js jetstream.JetStream) (Store, error) {
	store, err := js.ObjectStore(ctx, bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		store, err = js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{
			Bucket: bucket, Metadata: map[string]string{"pawl_format": strconv.Itoa(contracts.Format)},
		})
	}
	if err != nil {
		return Store{}, fmt.Errorf("open or create object store %s: %w", bucket, err)
	}
	return Store{objects{store}}, nil
}

type objects struct{ store jetstream.ObjectStore }

func (o objects) Has(ctx context.Context, digest contracts.Digest) (bool, error) {
	_, err := o.store.GetInfo(ctx, string(digest))
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (o objects) Write(ctx context.Context, digest contracts.Digest, content io.Reader) error {
	_, err := o.store.Put(ctx, jetstream.ObjectMeta{Name: string(digest)}, content)
	return err
}

func (o objects) Open(ctx context.Context, digest contracts.Digest) (io.ReadCloser, error) {
	content, err := o.store.Get(ctx, string(digest))
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return nil, ErrNotFound
	}
	return content, err
}
