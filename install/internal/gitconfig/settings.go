package gitconfig

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/shim"
)

// Keys, as git config --list prints them.
const (
	HooksPathKey   = "core.hookspath"
	ReflogsKey     = "core.logallrefupdates"
	PushOptionsKey = "receive.advertisepushoptions"
	TemplateKey    = "init.templatedir"
	SettingsKey    = "guard.settings"
)

// TemplateName is, in guard's directory, a forge's template for new repositories.
const TemplateName = "template"

// IncludedFile holds, in guard's directory, the hooks of a global install.
const IncludedFile = "gitconfig"

// NamesGuard reports whether only guard would write a setting.
func NamesGuard(key, value string) bool {
	value = strings.Trim(value, `"`) // GitPython may have made the quotes part of it.
	switch name := key[strings.LastIndexByte(key, '.')+1:]; {
	case strings.HasPrefix(key, "hook.guard-"):
		hooks := slices.Concat(shim.Clone.Hooks(), shim.Server.Hooks())
		return slices.ContainsFunc(hooks, func(hook shim.Hook) bool { return key == hook.ConfigKey(name) }) &&
			(name == "command" || name == "event" || name == "enabled" && value == "true")
	case strings.HasPrefix(key, "gc."+PinnedPattern()+"."):
		return value == keep.Expiry
	case key == "include.path", strings.HasPrefix(key, "includeif.gitdir:"):
		return strings.HasSuffix(value, "/guard/"+IncludedFile)
	default:
		return key == addedKey || key == TemplateKey && strings.HasSuffix(value, "/guard/"+TemplateName)
	}
}

// Hooks returns the role's config hooks. command gives the command for an event.
func Hooks(r shim.Role, command func(event string) string, seen git.Config) []Setting {
	var settings []Setting
	for _, hook := range r.Hooks() {
		settings = append(settings,
			Setting{Key: hook.ConfigKey("command"), Value: command(hook.Event())},
			Setting{Key: hook.ConfigKey("event"), Value: hook.Event()},
			Setting{Key: hook.ConfigKey("enabled"), Value: "true", Redundant: !SwitchedOff(seen, hook.ConfigKey("enabled"))},
		)
	}
	return settings
}

// HasHook reports whether the config sets guard's config hook for the hook's event.
func HasHook(config git.Config, hook shim.Hook) bool {
	return slices.Contains(config.Values(hook.ConfigKey("event")), hook.Event())
}

// SwitchedOff reports whether a key that is true by default has been set to false.
func SwitchedOff(config git.Config, key string) bool {
	return len(config.Values(key)) > 0 && !config.Bool(key)
}

// Expiry pins how long kept tips last. gc obeys the pattern that it met first and the value that it met last,
// so against another pattern that matches the pins stand at both ends of the file.
func Expiry(seen git.Config) []Setting {
	contested := slices.ContainsFunc(ExpiryPatterns(seen, KeptNames...), func(pattern string) bool { return pattern != PinnedPattern() })
	var settings []Setting
	for _, key := range keep.ExpiryKeys {
		settings = append(settings, Setting{Key: key, Value: keep.Expiry})
		if contested {
			settings = append(settings, Setting{Key: key, Value: keep.Expiry, First: true})
		}
	}
	return settings
}

// Support returns what a repository's hooks rely on, whichever way git starts them.
func Support(r shim.Role, seen git.Config) []Setting {
	if r != shim.Server {
		return append(Expiry(seen), Setting{Key: ReflogsKey, Value: "true", Redundant: ReflogsOn(seen)})
	}
	own := seen.In(git.LocalScope) // Whoever pushes may have another global config than the admin who installs.
	return append(Expiry(seen), Setting{Key: ReflogsKey, Value: "true", Redundant: ReflogsOn(own) && ReflogsOn(seen)},
		Setting{Key: PushOptionsKey, Value: "true", Redundant: own.Bool(PushOptionsKey)})
}

// ReflogsOn reports whether git writes reflogs. By default it does unless the repository is bare.
func ReflogsOn(config git.Config) bool {
	return config.Bool(ReflogsKey) || !config.Bool("core.bare") && !SwitchedOff(config, ReflogsKey)
}

// KeptNames are the names under which gc meets the kept tips: from the main work tree, and from a linked one.
var KeptNames = []string{string(keep.Ref), "main-worktree/" + string(keep.Ref)}

// ExpiryNames end the keys by which gc expires a reflog.
var ExpiryNames = []string{"reflogexpire", "reflogexpireunreachable"}

// PinnedPattern returns the pattern under which Expiry pins the ExpiryNames.
func PinnedPattern() string {
	_, pattern, _ := Setting{Key: keep.ExpiryKeys[0]}.split()
	return pattern
}

// ExpiryPatterns returns the patterns of gc.PATTERN.reflogExpire that match any of the refs, in the order of the config.
func ExpiryPatterns(config git.Config, refs ...string) []string {
	// gc's wildcards match a slash, and those of package path match anything else.
	plain := strings.NewReplacer("/", "\x00", "[!", "[^").Replace
	var patterns []string
	for _, s := range config {
		if !strings.HasPrefix(s.Key, "gc.") {
			continue
		}
		_, pattern, name := Setting{Key: s.Key}.split()
		matches := func(ref string) bool {
			ok, err := path.Match(plain(pattern), plain(ref))
			return ok && err == nil
		}
		if slices.Contains(ExpiryNames, name) && slices.ContainsFunc(refs, matches) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// OfUser reads the config that holds outside any repository.
func OfUser(ctx context.Context, g git.Git) (git.Config, error) {
	return g.In("/").With("GIT_DIR=" + os.DevNull).ReadConfig(ctx)
}
