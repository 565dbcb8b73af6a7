package git

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"

	"guard.example/guard/proof"
)

// Hash is a repository's object format.
type Hash string

// The object formats.
const (
	SHA1   Hash = "sha1"
	SHA256 Hash = "sha256"
)

// HashOf returns the format of an id.
func HashOf(id proof.ID) Hash {
	if len(id) == hex.EncodedLen(sha256.Size) {
		return SHA256
	}
	return SHA1
}

func (h Hash) digest() hash.Hash {
	if h == SHA256 {
		return sha256.New()
	}
	return sha1.New()
}

// TreeEntry is an entry as a tree holds it: "MODE NAME\0" and a binary id.
type TreeEntry struct{ Mode, Name, ID []byte }

// CutEntry takes the first entry off the content of a tree.
func (h Hash) CutEntry(tree []byte) (_ TreeEntry, rest []byte, ok bool) {
	size := sha1.Size
	if h == SHA256 {
		size = sha256.Size
	}
	space, end := bytes.IndexByte(tree, ' '), bytes.IndexByte(tree, 0)
	if space < 0 || end < space || end+1+size > len(tree) {
		return TreeEntry{}, nil, false
	}
	return TreeEntry{tree[:space], tree[space+1 : end], tree[end+1:][:size]}, tree[end+1+size:], true
}

// Object is an object's type and content.
type Object struct {
	Type    proof.ObjectType
	Content []byte
}

// ID returns the id that git gives the object.
func (h Hash) ID(o Object) proof.ID {
	digest := h.digest()
	digest.Write(fmt.Appendf(nil, "%s %d\x00", o.Type, len(o.Content)))
	digest.Write(o.Content)
	return proof.ID(hex.EncodeToString(digest.Sum(nil)))
}

// unpackLimit is the number of objects from which git itself keeps a pack whole.
const unpackLimit = 100

// WriteObjects stores any number of objects, of any types, in one run of git.
func (r *Repo) WriteObjects(ctx context.Context, objects []Object) error {
	if len(objects) >= unpackLimit {
		return r.Common().IndexPack(ctx, r.Hash.pack(objects, zlib.BestSpeed))
	}
	_, err := r.Common().Feed(ctx, r.Hash.pack(objects, zlib.NoCompression), "unpack-objects", "-q")
	return err
}

// IndexPack stores a pack where g writes objects.
func (g Git) IndexPack(ctx context.Context, pack []byte) error {
	_, err := g.Feed(ctx, pack, "index-pack", "--stdin")
	return err
}

// pack encodes objects as gitformat-pack(5) describes, without deltas.
func (h Hash) pack(objects []Object, level int) []byte {
	types := map[proof.ObjectType]byte{proof.CommitObject: 1, proof.TreeObject: 2, proof.BlobObject: 3, proof.TagObject: 4}
	pack := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(objects))))
	deflate, _ := zlib.NewWriterLevel(pack, level) // The level is valid, and a buffer takes every write.
	for _, o := range objects {
		size := uint64(len(o.Content))
		header := []byte{types[o.Type]<<4 | byte(size&0xf)}
		if size >>= 4; size > 0 {
			header[0] |= 0x80
			header = binary.AppendUvarint(header, size)
		}
		pack.Write(header)
		deflate.Reset(pack)
		_, _ = deflate.Write(o.Content)
		_ = deflate.Close()
	}
	digest := h.digest()
	digest.Write(pack.Bytes())
	return digest.Sum(pack.Bytes())
}

// WriteKeptPack stores objects in a pack that gc leaves alone, with the reason in its .keep file. The same objects
// make the same pack.
func (r *Repo) WriteKeptPack(ctx context.Context, reason string, objects []Object) error {
	_, err := r.Common().Feed(ctx, r.Hash.pack(objects, zlib.BestSpeed), "index-pack", "--stdin", "--keep="+reason)
	return err
}
