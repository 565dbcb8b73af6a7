package install

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
)

// keptNames are the names under which gc meets the kept tips: from the main work tree, and from a linked one.
var keptNames = [...]string{string(keep.Ref), "main-worktree/" + string(keep.Ref)}

var expiryNames = []string{"reflogexpire", "reflogexpireunreachable"}

func pinnedPattern() string {
	_, pattern, _ := setting{key: keep.ExpiryKeys[0]}.split()
	return pattern
}

// patternsFor returns the patterns of gc.PATTERN.reflogExpire that match any of the refs, in the order of the config.
func patternsFor(config git.Config, refs ...string) []string {
	// gc's wildcards match a slash, and those of package path match anything else.
	plain := strings.NewReplacer("/", "\x00", "[!", "[^").Replace
	var patterns []string
	for _, s := range config {
		if !strings.HasPrefix(s.Key, "gc.") {
			continue
		}
		_, pattern, name := setting{key: s.Key}.split()
		matches := func(ref string) bool {
			ok, err := path.Match(plain(pattern), plain(ref))
			return ok && err == nil
		}
		if slices.Contains(expiryNames, name) && slices.ContainsFunc(refs, matches) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func keptPatterns(config git.Config) []string { return patternsFor(config, keptNames[:]...) }

// checkExpiry finds a setting by which gc would discard kept tips early. repair is the command that pins the expiry.
func checkExpiry(ctx context.Context, repo *git.Repo, repair string) (*Gap, error) {
	for _, ref := range keptNames {
		section := "gc."
		if patterns := patternsFor(repo.Config, ref); len(patterns) > 0 {
			section += patterns[0] + "."
		}
		for _, name := range expiryNames {
			key := section + name
			value := repo.Config.Value(key)
			// A key that is not set means never under a pattern, and otherwise 30 days or more.
			if value == "" || value == keep.Expiry {
				continue
			}
			// The value is not shown: it holds the lines that followed, and a remote's URL may hold a password.
			if strings.Contains(value, mark) {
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
	if section != "gc." && section != "gc."+pinnedPattern()+"." && first.Scope != git.LocalScope {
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
