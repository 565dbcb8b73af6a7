package git

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/proof"
)

// Scope says which file a setting comes from, in the words of git config --show-scope.
type Scope string

// LocalScope is the repository's own file, and CommandScope holds what git -c and the environment set.
const (
	SystemScope   Scope = "system"
	GlobalScope   Scope = "global"
	LocalScope    Scope = "local"
	WorkTreeScope Scope = "worktree"
	CommandScope  Scope = "command"
)

// Setting is one line of git's config. The section and name in Key are in lower case.
type Setting struct {
	Scope      Scope
	Key, Value string
}

// CanonicalKey puts a key's section and name in lower case, as git does.
func CanonicalKey(key string) string {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first < 0 {
		return strings.ToLower(key)
	}
	return strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
}

// Config is every setting that git sees, in the order in which it reads them.
type Config []Setting

// ReadConfig reads the config in one run of git.
func (g Git) ReadConfig(ctx context.Context) (Config, error) {
	out, err := g.Run(ctx, "config", "--list", "--show-scope", "-z")
	return parseConfig(out), err
}

func parseConfig(out string) Config {
	var config Config
	for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		config = append(config, Setting{Scope: Scope(fields[0]), Key: key, Value: value})
	}
	return config
}

// In returns the settings that come from the given scopes.
func (c Config) In(scopes ...Scope) Config {
	return slices.DeleteFunc(slices.Clone(c), func(s Setting) bool { return !slices.Contains(scopes, s.Scope) })
}

// Stored returns the settings that come from files, and not from a flag or the environment.
func (c Config) Stored() Config {
	return slices.DeleteFunc(slices.Clone(c), func(s Setting) bool { return s.Scope == CommandScope })
}

// Values returns every value of a key.
func (c Config) Values(key string) []string {
	var values []string
	for _, setting := range c {
		if setting.Key == key {
			values = append(values, setting.Value)
		}
	}
	return values
}

// Value returns the value that counts, or "" if the key is not set.
func (c Config) Value(key string) string {
	for _, setting := range slices.Backward(c) {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

// Bool reads a key as git reads a boolean. A key that is not set is false.
func (c Config) Bool(key string) bool {
	value := strings.ToLower(c.Value(key))
	if n, err := strconv.Atoi(value); err == nil {
		return n != 0
	}
	return !slices.Contains([]string{"", "false", "no", "off"}, value)
}

// Hash returns the repository's object format.
func (c Config) Hash() Hash { return cmp.Or(Hash(c.Value("extensions.objectformat")), SHA1) }

// Remotes returns the names of the remotes.
func (c Config) Remotes() []string {
	var names []string
	for _, setting := range c {
		rest, inSection := strings.CutPrefix(setting.Key, "remote.")
		if name, isURL := strings.CutSuffix(rest, ".url"); inSection && isURL && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// PushRemote returns the remote that git push chooses for a branch.
func (c Config) PushRemote(branch proof.RefName) string {
	section, fallback := "branch."+branch.Short(), "origin"
	if remotes := c.Remotes(); len(remotes) == 1 {
		fallback = remotes[0]
	}
	return cmp.Or(c.Value(section+".pushremote"), c.Value("remote.pushdefault"), c.Value(section+".remote"), fallback)
}

// PushOptions returns the options that a push sends unless its command line gives any.
func (c Config) PushOptions() []string {
	var options []string
	for _, option := range c.Values("push.pushoption") {
		options = append(options, option)
		if option == "" {
			options = nil
		}
	}
	return options
}

// Filters returns the names of the filters that the settings define.
func (c Config) Filters() (names []string) {
	for _, setting := range c {
		rest, isFilter := strings.CutPrefix(setting.Key, "filter.")
		if dot := strings.LastIndexByte(rest, '.'); isFilter && dot >= 0 && !slices.Contains(names, rest[:dot]) {
			names = append(names, rest[:dot])
		}
	}
	return names
}
