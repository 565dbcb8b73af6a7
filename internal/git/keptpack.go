package git

import "context"

// WriteKeptPack stores objects in a pack that gc leaves alone, with the reason in its .keep file. The same objects
// make the same pack.
func (r *Repo) WriteKeptPack(ctx context.Context, reason string, objects []Object) error {
	_, err := r.Common().Feed(ctx, r.Hash.pack(objects), "index-pack", "--stdin", "--keep="+reason)
	return err
}
