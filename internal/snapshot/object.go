package snapshot

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"agentrelay/internal/activity"
)

func header(kind plumbing.ObjectType, data []byte) []byte {
	return fmt.Appendf(nil, "%s %d\x00", kind, len(data))
}

func objectID(kind plumbing.ObjectType, data []byte) string {
	sum := sha1.New()
	sum.Write(header(kind, data))
	sum.Write(data)
	return hex.EncodeToString(sum.Sum(nil))
}

// Sum returns the [File.Sum] of a file with this content.
func Sum(content []byte) string { return objectID(plumbing.BlobObject, content) }

func objectName(id string) string { return "objects/" + id[:2] + "/" + id[2:] }

// Has reports whether the store holds the object with this id, and it passes its
// checksum. One that a power cut has torn is written again when it is next saved.
func (s *Store) Has(id string) bool {
	if !plumbing.IsHash(id) {
		return false
	}
	file, err := os.Open(s.path(objectName(id)))
	if err != nil {
		return false
	}
	defer file.Close()
	packed, err := zlib.NewReader(file)
	if err == nil {
		_, err = io.Copy(io.Discard, packed)
	}
	return err == nil
}

var compressors = sync.Pool{New: func() any {
	w, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return w
}}

// writeBack is how long the kernel may keep a written file from the disk.
const writeBack = time.Minute

// put writes a loose object. A command waits for this, so it compresses for
// speed and may run in parallel, neither of which go-git's writer offers.
func (s *Store) put(kind plumbing.ObjectType, data []byte) (string, error) {
	id := objectID(kind, data)
	if s.Has(id) {
		if at, _ := activity.Changed(s.path(objectName(id))); time.Since(at) < writeBack {
			s.changed(objectName(id)) // its writer may have died before it synced
		}
		return id, nil
	}
	if err := os.Mkdir(s.path("objects", id[:2]), 0o700); err == nil {
		s.changed("objects/" + id[:2])
	}
	var packed bytes.Buffer
	w := compressors.Get().(*zlib.Writer)
	w.Reset(&packed)
	_, err1 := w.Write(header(kind, data))
	_, err2 := w.Write(data)
	err := errors.Join(err1, err2, w.Close())
	w.Reset(nil)
	compressors.Put(w)
	if err != nil {
		return "", err
	}
	s.written.Add(onDisk(int64(packed.Len())))
	return id, s.replace(objectName(id), packed.Bytes())
}

// onDisk rounds a file's size up to whole blocks.
func onDisk(size int64) int64 {
	const block = 4096
	return (size + block - 1) / block * block
}

func (s *Store) putEncoded(encode func(plumbing.EncodedObject) error) (string, error) {
	var encoded plumbing.MemoryObject
	if err := encode(&encoded); err != nil {
		return "", err
	}
	data, err := readAll(&encoded)
	if err != nil {
		return "", err
	}
	return s.put(encoded.Type(), data)
}

// Content returns the stored content with this sum.
func (s *Store) Content(sum string) ([]byte, error) {
	blob, err := s.storage().EncodedObject(plumbing.BlobObject, plumbing.NewHash(sum))
	if err != nil {
		return nil, fmt.Errorf("reading %s from the snapshot store: %w", sum, err)
	}
	data, err := readAll(blob)
	if err == nil && Sum(data) != sum {
		err = fmt.Errorf("%s in the snapshot store is damaged", sum)
	}
	return data, err
}

func readAll(o plumbing.EncodedObject) ([]byte, error) {
	r, err := o.Reader()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}
