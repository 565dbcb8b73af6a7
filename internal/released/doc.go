// Package released holds only tests. They keep the promises to users of the last release: what it installed and stored goes on
// working after an upgrade, and so do programs that read its output.
//
// The release's binaries are built from this checkout's history. A new release is pinned by changing the commit in main_test.go,
// and running go test ./internal/released -run Golden -update on git 2.54 or newer.
package released
