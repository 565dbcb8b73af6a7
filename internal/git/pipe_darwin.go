package git

import "io"

// widen does nothing, since macOS has no way to ask for a larger pipe.
func widen(io.Reader) {}
