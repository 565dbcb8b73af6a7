package forge

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/ini.v1"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/git"
)

// settings are the keys of app.ini that say where things are, each as written.
type settings struct {
	file                                        string
	workPath, dataPath, root, homePath, gitPath string
	// hasForgeKeys says that some key is in upper case, as all of a forge's are.
	hasForgeKeys bool
}

func readSettings(appINI string) (settings, error) {
	path, err := filepath.Abs(appINI)
	if err != nil {
		return settings{}, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return settings{}, fmt.Errorf("cannot read the forge's app.ini: %w", err)
	}
	// The forge's own library and options: a backslash at the end of a line is part of the value.
	file, err := ini.LoadSources(ini.LoadOptions{IgnoreContinuation: true}, content)
	if err != nil {
		return settings{}, fmt.Errorf("%s is not an INI file that the forge could read: %s", path, causeOf(err))
	}
	value := func(section, key string) string { return file.Section(section).Key(key).String() }
	// This comes first, since asking for a key makes it.
	hasForgeKeys := slices.ContainsFunc(file.Sections(), func(section *ini.Section) bool {
		return slices.ContainsFunc(section.KeyStrings(), func(key string) bool { return key == strings.ToUpper(key) })
	})
	s := settings{
		hasForgeKeys: hasForgeKeys,
		file:         path, workPath: value(ini.DefaultSection, "WORK_PATH"), dataPath: value("server", "APP_DATA_PATH"),
		root: value("repository", "ROOT"), homePath: value("git", "HOME_PATH"), gitPath: value("git", "PATH"),
	}
	// Messages name these paths. One with a stray quote runs on into other lines, which may hold a password.
	if strings.ContainsAny(s.workPath+s.dataPath+s.root+s.homePath+s.gitPath, "\r\n") {
		return settings{}, fmt.Errorf("a path in %s runs over several lines; look for a quote that is not closed", path)
	}
	if s.workPath != "" && !filepath.IsAbs(s.workPath) {
		return settings{}, fmt.Errorf("WORK_PATH in %s is %s, and the forge takes only an absolute path", path, s.workPath)
	}
	return s, nil
}

// causeOf returns only fixed words, because the library's errors quote the file, which holds passwords.
func causeOf(err error) string {
	causes := []string{
		"key-value delimiter not found", "empty key name", "empty section name", "unclosed section", "missing closing key quote",
	}
	for _, cause := range causes {
		if strings.HasPrefix(err.Error(), cause) {
			return cause
		}
	}
	return "malformed line"
}

// workPaths returns the directories to which the settings may be relative, the likeliest first.
// Without WORK_PATH the forge goes by its command line, its environment and its binary's place, so guard has to guess.
func (s settings) workPaths(env git.Env) []string {
	if s.workPath != "" {
		return []string{s.workPath}
	}
	var paths []string
	for _, name := range [...]string{"FORGEJO_WORK_DIR", "GITEA_WORK_DIR"} {
		if path := env.Value(name); filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	dir := filepath.Dir(s.file)
	switch parent := filepath.Dir(dir); {
	case filepath.Base(dir) == "conf": // WORK/custom/conf, or the rootful image's /data/gitea/conf
		paths = append(paths, filepath.Dir(parent), parent)
	case filepath.Base(parent) == "etc": // Packages and the rootless image pair /etc/NAME with /var/lib/NAME.
		paths = append(paths, filepath.Join(parent, "../var/lib", filepath.Base(dir)))
	}
	return append(paths, dir)
}

func (s settings) data(workPath string) string {
	return fspath.Abs(workPath, cmp.Or(s.dataPath, "data"))
}

func (s settings) home(workPath string) string {
	return fspath.Abs(s.data(workPath), cmp.Or(s.homePath, "home"))
}

// roots returns the repository root, or else the defaults of Gitea and of Forgejo, the likelier first.
func (s settings) roots(workPath string, env git.Env) []string {
	if s.root != "" {
		return []string{fspath.Abs(workPath, s.root)}
	}
	gitea, forgejo := filepath.Join(s.data(workPath), "gitea-repositories"), filepath.Join(s.data(workPath), "forgejo-repositories")
	if env.LookPath("forgejo") != "" {
		return []string{forgejo, gitea}
	}
	return []string{gitea, forgejo}
}
