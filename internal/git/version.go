package git

import (
	"context"
	"fmt"
)

// Version is a release of git.
type Version struct {
	Major, Minor int
}

// Releases that guard depends on.
var (
	Oldest      = Version{2, 34}
	hookCommand = Version{2, 36}
	ConfigHooks = Version{2, 54}
)

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// AtLeast reports whether v is the other release or a later one.
func (v Version) AtLeast(other Version) bool {
	return v.Major > other.Major || v.Major == other.Major && v.Minor >= other.Minor
}

// Version asks git for its release, and fails if that is too old for guard.
func (g Git) Version(ctx context.Context) (Version, error) {
	out, err := g.Run(ctx, "version")
	if err != nil {
		return Version{}, err
	}
	var v Version
	if _, err := fmt.Sscanf(out, "git version %d.%d", &v.Major, &v.Minor); err != nil {
		return Version{}, fmt.Errorf("cannot read git's version from %.80q", out)
	}
	if !v.AtLeast(Oldest) {
		return v, fmt.Errorf("git %s is too old: guard needs %s or newer", v, Oldest)
	}
	return v, nil
}
