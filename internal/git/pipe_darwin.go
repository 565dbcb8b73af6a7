package git

import "io"

// resize does nothing, since macOS has no way to ask for a pipe of another size.
func resize(io.Reader, int) {}
