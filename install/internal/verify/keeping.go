package verify

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
)

// checkKeeping finds what would stop a tip from being kept. repair is the command that installs guard.
func checkKeeping(ctx context.Context, repo *git.Repo, repair string) (*Gap, error) {
	const cannot = "tips cannot be kept: "
	var problems []string
	for _, fault := range keep.Faults(repo) {
		problems = append(problems, fault.Path+" "+fault.Problem)
		if fault.Repair == nil {
			repair = "repair " + fault.Path + " by hand, as its owner or as root; the kept tips are in logs/" + string(keep.Ref)
		}
	}
	if len(problems) > 0 {
		return &Gap{Problem: cannot + strings.Join(problems, ", and "), Repair: repair}, nil
	}
	err := keep.TryRef(ctx, repo)
	failure, gitFailed := errors.AsType[*git.Error](err)
	switch busy := errors.Is(err, git.ErrBusy); {
	case busy && !repo.Reftable():
		lock := filepath.Join(repo.RefsDir(), string(keep.Ref)+".lock")
		return &Gap{Problem: cannot + lock + " is in the way", Repair: "if no git is running there, remove that lock"}, nil
	case gitFailed && !busy:
		return &Gap{Problem: cannot + failure.Cause(), Repair: "let git write " + string(keep.Ref) + " in " + repo.RefsDir()}, nil
	}
	return nil, err
}

// checkExpiry finds a setting by which gc would discard kept tips early. repair is the command that pins the expiry.
func checkExpiry(ctx context.Context, repo *git.Repo, repair string) (*Gap, error) {
	for _, ref := range gitconfig.KeptNames {
		section := "gc."
		if patterns := gitconfig.ExpiryPatterns(repo.Config, ref); len(patterns) > 0 {
			section += patterns[0] + "."
		}
		for _, name := range gitconfig.ExpiryNames {
			key := section + name
			value := repo.Config.Value(key)
			// A key that is not set means never under a pattern, and otherwise 30 days or more.
			if value == "" || value == keep.Expiry {
				continue
			}
			// The value is not shown: it holds the lines that followed, and a remote's URL may hold a password.
			if gitconfig.HoldsOtherLines(value) {
				return &Gap{Problem: "a library has run other lines of git's config into the value of " + key, Repair: repair}, nil
			}
			early, err := expiresEarly(ctx, repo.Git, value)
			if err != nil {
				return nil, err
			}
			if early {
				return expiryGap(repo.Config, section, key, repair), nil
			}
		}
	}
	return nil, nil
}

func expiryGap(config git.Config, section, key, repair string) *Gap {
	first := config[slices.IndexFunc(config, func(s git.Setting) bool { return s.Key == key })]
	if section != "gc." && section != "gc."+gitconfig.PinnedPattern()+"." && first.Scope != git.LocalScope {
		repair = fmt.Sprintf("narrow that pattern in the %s git config so that it does not match %s", first.Scope, keep.Ref)
	}
	return &Gap{Problem: fmt.Sprintf("gc discards kept tips early: %s is %s", key, config.Value(key)), Repair: repair}
}

// expiresEarly has git read both dates, since only git knows what "2 weeks ago" means.
func expiresEarly(ctx context.Context, g git.Git, expiry string) (bool, error) {
	var cutoffs []uint64
	// The pinned one goes last, so that a clock that ticks between the two cannot make equal spans differ the wrong way.
	for _, value := range []string{expiry, keep.Expiry} {
		out, err := g.Configured("guard.expiry="+value).Run(ctx, "config", "--type=expiry-date", "guard.expiry")
		if err != nil {
			return false, err
		}
		cutoff, err := strconv.ParseUint(out, 10, 64)
		if err != nil {
			return false, fmt.Errorf("git config printed %.80q for a date", out)
		}
		cutoffs = append(cutoffs, cutoff)
	}
	return cutoffs[0] > cutoffs[1], nil
}
