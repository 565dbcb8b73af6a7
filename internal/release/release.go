// Package release knows which release of guard is running.
package release

import "runtime/debug"

// version is set by the linker: see the Makefile.
var version string

// Version returns the release that the Makefile stamped, or else the one that go recorded.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
