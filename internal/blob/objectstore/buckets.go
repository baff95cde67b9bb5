// Package objectstore keeps a cluster's blobs in JetStream.
//
// A blob is a run of chunks on one subject, and an info message that names that subject. The info is written last, so a blob
// is either whole or absent. Held-out tests have a bucket of their own, which the server can keep from most users.
package objectstore

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
)

const (
	mainBucket    = "PAWL_BLOBS"
	heldOutBucket = "PAWL_HIDDEN"
)

func bucketConfig(bucket string) jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: "OBJ_" + bucket, Subjects: []string{"$O." + bucket + ".C.>", "$O." + bucket + ".M.>"},
		Discard: jetstream.DiscardNew, AllowRollup: true, AllowDirect: true,
	}
}

// Open returns the cluster's store, and creates its buckets if they are missing.
func Open(ctx context.Context, js jetstream.JetStream) (blob.Store, error) {
	main, err := bus.EnsureStream(ctx, js, bucketConfig(mainBucket), nil)
	if err != nil {
		return blob.Store{}, err
	}
	heldOut, err := bus.EnsureStream(ctx, js, bucketConfig(heldOutBucket), nil)
	return blob.New(objects{js, main, mainBucket}, objects{js, heldOut, heldOutBucket}), err
}

// Provision creates the buckets for users who do not trust one another. With a
// rollup, any writer could empty a bucket; with a direct get, any reader could
// have a blob of its own making sent to a subject that it may not publish on.
func Provision(ctx context.Context, js jetstream.JetStream, replicas int) error {
	for _, bucket := range []string{mainBucket, heldOutBucket} {
		config := bucketConfig(bucket)
		config.Replicas = replicas
		if _, err := bus.EnsureStream(ctx, js, config, forbidRollupAndDirect); err != nil {
			return err
		}
	}
	return nil
}

func forbidRollupAndDirect(config *jetstream.StreamConfig) {
	config.AllowRollup = false
	config.AllowDirect = false
}
