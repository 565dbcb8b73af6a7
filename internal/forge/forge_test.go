package forge_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/forge"
	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

// layout is a forge on disk. Its paths are under a temporary directory, for which @ stands in ini and env.
type layout struct {
	appINI, ini, env string
	root, home       string
}

func (l layout) find(t *testing.T) (*testrepos.Repo, *forge.Instance, error) {
	t.Helper()
	top := testrepos.New(t).At("top")
	appINI := cmp.Or(l.appINI, "etc/app.ini")
	top.Write(appINI, strings.ReplaceAll(l.ini, "@", top.Dir))
	for root := range strings.SplitSeq(l.root, ",") {
		top.Write(filepath.Join(root, "placeholder"), "")
	}
	top.Write(filepath.Join(l.home, ".gitconfig"), "")
	instance, err := forge.Find(top.Path(appINI), git.Env{strings.ReplaceAll(l.env, "@", top.Dir)})
	return top, instance, err
}

func TestFind(t *testing.T) {
	const gitea, home = "work/data/gitea-repositories", "work/data/home"
	for name, l := range map[string]layout{
		"Gitea's defaults":        {ini: "WORK_PATH = @/work", root: gitea, home: home},
		"Forgejo's defaults":      {ini: "WORK_PATH = @/work", root: "work/data/forgejo-repositories", home: home},
		"an empty file":           {appINI: "work/custom/conf/app.ini", root: gitea, home: home},
		"a package":               {appINI: "etc/forgejo/app.ini", root: "var/lib/forgejo/data/forgejo-repositories", home: "var/lib/forgejo/data/home"},
		"the environment":         {env: "GITEA_WORK_DIR=@/work", root: gitea, home: home},
		"Forgejo's environment":   {env: "FORGEJO_WORK_DIR=@/work", root: gitea, home: home},
		"app.ini over the former": {ini: "WORK_PATH = @/work", env: "GITEA_WORK_DIR=@", root: gitea + ",data/gitea-repositories", home: home},
		"empty values":            {ini: "WORK_PATH = @/work\n[repository]\nROOT =\n[git]\nHOME_PATH =", root: gitea, home: home},
		"relative paths": {
			ini:  "WORK_PATH = @/work\n[server]\nAPP_DATA_PATH = state\n[repository]\nROOT = ../repos\n[git]\nHOME_PATH = git",
			root: "repos", home: "work/state/git",
		},
		"an absolute root and a guessed work path": {
			appINI: "work/custom/conf/app.ini", ini: "[repository]\nROOT = @/repos", env: "GITEA_WORK_DIR=@/other", root: "repos", home: home,
		},
		"the rootful image": {
			appINI: "data/gitea/conf/app.ini", ini: "[repository]\nROOT = @/data/git/repositories\n[server]\nAPP_DATA_PATH = @/data/gitea",
			root: "data/git/repositories", home: "data/gitea/home",
		},
		"the rootless image": {
			appINI: "etc/gitea/app.ini", ini: "[repository]\nROOT = @/var/lib/gitea/git/repositories\n[server]\nAPP_DATA_PATH = @/var/lib/gitea",
			root: "var/lib/gitea/git/repositories", home: "var/lib/gitea/home",
		},
		"a file from Windows": {ini: "\ufeffWORK_PATH = @/work\r\n\r\n[repository]\r\nROOT = repos\r\n", root: "work/repos", home: home},
		"comments and quotes": {
			ini:  "; ROOT = no\nWORK_PATH = \"@/work\" ; moved\n[repository] # ours\n;ROOT = no\nROOT = `my #1 repos`\n[repository.local]\nROOT = no",
			root: "work/my #1 repos", home: home,
		},
		"a section given twice":      {ini: "WORK_PATH = @/work\n[repository]\nROOT = old\n[repository]\nROOT = new", root: "work/new", home: home},
		"a backslash ending a value": {ini: "APP_NAME = C:\\\nWORK_PATH = @/work", root: gitea, home: home},
		"a key in the wrong case":    {ini: "WORK_PATH = @/work\n[repository]\nroot = no", root: gitea + ",work/no", home: home},
	} {
		t.Run(name, func(t *testing.T) {
			top, instance, err := l.find(t)
			if err != nil {
				t.Fatal(err)
			}
			root, _, _ := strings.Cut(l.root, ",")
			if instance.Root != top.Path(root) || instance.Home != top.Path(l.home) {
				t.Errorf("found %s and %s, want %s and %s", instance.Root, instance.Home, root, l.home)
			}
		})
	}
}

func TestFindOnANewForge(t *testing.T) {
	top, instance, err := layout{ini: "WORK_PATH = @", home: "data/home"}.find(t)
	if err != nil || instance.Root != top.Path("data/gitea-repositories") {
		t.Fatalf("found %+v, %v", instance, err)
	}
	// It turns out to be a Forgejo.
	top.Write("data/gitea-repositories/"+filepath.Base(instance.MarkerPath()), instance.AppINI)
	top.Write("data/forgejo-repositories/ann/app.git/HEAD", "")
	if instance, err = forge.Find(instance.AppINI, nil); err != nil || instance.Root != top.Path("data/forgejo-repositories") {
		t.Errorf("found %+v, %v", instance, err)
	}
}

func TestFindFails(t *testing.T) {
	for want, l := range map[string]layout{
		"tried:\n  @/work/data/forgejo-repositories\n  @/work/data/gitea-repositories\nstart the forge once": {ini: "WORK_PATH = @/work"},

		"none of a forge's settings, and no":    {appINI: "custom/conf/app.ini", home: "data/home"},
		"guard.toml has none of a forge's":      {appINI: "custom/conf/guard.toml", ini: `help = "secret"`, home: "data/home"},
		"tried:\n  @/gone\n":                    {ini: "[repository]\nROOT = @/gone"},
		"tried:\n  @/data/home/.gitconfig\n":    {ini: "WORK_PATH = @", root: "data/gitea-repositories"},
		"set [repository] ROOT":                 {ini: "WORK_PATH = @", root: "data/gitea-repositories,data/forgejo-repositories"},
		"could read: missing closing key quote": {ini: "[database]\nPASSWD = `secret\n"},
		"could read: missing closing key":       {ini: "[database]\n\"PASSWD = secret\n"},
		"could read: unclosed section":          {ini: "[database PASSWD = secret\n"},
		"could read: empty key name":            {ini: "[database]\n= secret\n"},
		"runs over several lines":               {ini: "WORK_PATH = `@\n[database]\nPASSWD = secret`\n"},
		"takes only an absolute path":           {ini: "WORK_PATH = work"},
		"could read: key-value delimiter not ":  {ini: "[database]\nPASSWD secret"},
	} {
		top, _, err := l.find(t)
		if err == nil || !strings.Contains(err.Error(), strings.ReplaceAll(want, "@", top.Dir)) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave the error %v, want %q", l.ini, err, want)
		}
	}
}

func TestRepositories(t *testing.T) {
	top, instance, err := layout{ini: "WORK_PATH = @\n[repository]\nROOT = repos", root: "repos", home: "data/home"}.find(t)
	if err != nil {
		t.Fatal(err)
	}
	top.Sh(`for r in repos/ann/app.git repos/ann/app.wiki.git disk/lib.git; do git init -q --bare $r; done
		mkdir repos/ann/empty.git repos/ann/notes; touch repos/ann/file.git; ln -s ../disk repos/bob; ln -s gone repos/cat`)
	repositories, err := instance.Repositories()
	want := []forge.Repository{
		{Name: "ann/app", Dir: top.Path("repos/ann/app.git")},
		{Name: "ann/app.wiki", Dir: top.Path("repos/ann/app.wiki.git")},
		{Name: "bob/lib", Dir: top.Path("repos/bob/lib.git")},
	}
	if err != nil || !slices.Equal(repositories, want) {
		t.Errorf("got %v, %v; want %v", repositories, err, want)
	}
}

func TestGit(t *testing.T) {
	find := func(ini string) (*testrepos.Repo, forge.Git) {
		top, instance, err := layout{ini: "WORK_PATH = @\n" + ini, root: "data/gitea-repositories", home: "data/home"}.find(t)
		if err != nil {
			t.Fatal(err)
		}
		top.Sh(`mkdir bin; ln -s "$(command -v git)" bin/git; git config -f data/home/.gitconfig user.name Gitea`)
		g, err := instance.Git(t.Context(), top.Env.With("GIT_CONFIG_GLOBAL="+os.DevNull))
		if err != nil {
			t.Fatal(err)
		}
		if name := g.Config.Value("user.name"); name != "Gitea" {
			t.Errorf("user.name is %q, want the forge's", name)
		}
		return top, g
	}
	top, named := find("[git]\nPATH = @/bin/git")
	if named.Path != top.Path("bin/git") {
		t.Errorf("the git is %s, want the one that app.ini names", named.Path)
	}
	service, err := git.Git{Env: git.Env{"PATH=/usr/local/bin:/usr/bin:/bin"}}.Version(t.Context())
	if err != nil {
		t.Skip("a service would find no git")
	}
	if _, guessed := find(""); !named.Release.AtLeast(guessed.Release) || !service.AtLeast(guessed.Release) {
		t.Errorf("the git is %s, want the older of %s and %s", guessed.Release, named.Release, service)
	}
}
