// Package released holds only tests. They keep the promises to users of the last release: what it installed and stored goes on
// working after an upgrade, and so do programs that read its output.
//
// The release's binaries are built from this checkout's history. A new release is pinned by changing the commit here and in the
// Makefile, and running go test ./internal/released -update.
package released
