package install

import (
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/shim"
)

const (
	hooksPathKey   = "core.hookspath"
	reflogsKey     = "core.logallrefupdates"
	pushOptionsKey = "receive.advertisepushoptions"
)

// hookKey returns a key of guard's config hook. The name is the same at every level, so a repository's own hook
// replaces the global one and guard runs once.
func hookKey(hook shim.Hook, name string) string { return "hook.guard-" + hook.Event() + "." + name }

func hasConfigHook(config git.Config, hook shim.Hook) bool {
	return slices.Contains(config.Values(hookKey(hook, "event")), hook.Event())
}

// switchedOff reports whether a key that is true by default has been set to false.
func switchedOff(config git.Config, key string) bool {
	return len(config.Values(key)) > 0 && !config.Bool(key)
}

// expirySettings pins how long kept tips last. gc obeys the pattern that it met first and the value that it met last,
// so against another pattern that matches the pins stand at both ends of the file.
func expirySettings(seen git.Config) []setting {
	contested := slices.ContainsFunc(keptPatterns(seen), func(pattern string) bool { return pattern != pinnedPattern() })
	var settings []setting
	for _, key := range keep.ExpiryKeys {
		settings = append(settings, setting{key: key, value: keep.Expiry})
		if contested {
			settings = append(settings, setting{key: key, value: keep.Expiry, first: true})
		}
	}
	return settings
}

// supportSettings returns what a repository's hooks rely on, whichever way git starts them.
func supportSettings(r role, seen git.Config) []setting {
	own := seen
	if r == serverRole {
		// Whoever pushes may have another global config than the admin who installs.
		own = seen.In(git.LocalScope)
	}
	settings := append(expirySettings(seen), setting{key: reflogsKey, value: "true", redundant: reflogsOn(own) && reflogsOn(seen)})
	if r == serverRole {
		settings = append(settings, setting{key: pushOptionsKey, value: "true", redundant: own.Bool(pushOptionsKey)})
	}
	return settings
}

func reflogsOn(config git.Config) bool {
	return config.Bool(reflogsKey) || !config.Bool("core.bare") && !switchedOff(config, reflogsKey)
}
