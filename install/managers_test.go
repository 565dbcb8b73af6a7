package install

import (
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

// manager is a real hook manager. Its pre-push writes "ran" to ~/heard, and its input too if the manager passes that on.
type manager struct {
	files       map[string]string
	install     string
	passesInput bool
	// displaces says that installing it takes a shim out of service.
	displaces bool
}

const note = `{ echo ran; cat; } >>"$HOME/heard"`

var managers = map[string]manager{
	"husky": {
		files:   map[string]string{".husky/pre-push": note + "\n"},
		install: "husky", passesInput: true, displaces: true,
	},
	"lefthook": {
		files: map[string]string{
			"lefthook.yml":              "pre-push:\n  scripts:\n    listen:\n      runner: sh\n      use_stdin: true\n",
			".lefthook/pre-push/listen": "#!/bin/sh\n" + note + "\n",
		},
		install: "lefthook install", passesInput: true, displaces: true,
	},
	"pre-commit": {
		files: map[string]string{
			"listen": "#!/bin/sh\n" + note + "\n",
			".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n" +
				"  - {id: listen, name: listen, entry: ./listen, language: system, stages: [push], always_run: true}\n",
		},
		install: "pre-commit install --hook-type pre-push",
	},
	"prek": {
		files: map[string]string{
			"listen": "#!/bin/sh\n" + note + "\n",
			".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n" +
				"  - {id: listen, name: listen, entry: ./listen, language: system, stages: [pre-push], always_run: true}\n",
		},
		install: "prek install --hook-type pre-push",
	},
}

func TestHookManagers(t *testing.T) {
	t.Parallel()
	for name, m := range managers {
		for _, order := range []string{"manager guard", "guard manager", "manager guard manager"} {
			t.Run(name+"/"+order, func(t *testing.T) {
				testrepos.Need(t, name)
				newScene(t).liveWith(m, strings.Fields(order))
			})
		}
	}
}

func (s scene) liveWith(m manager, order []string) {
	for path, content := range m.files {
		s.dev.Write(path, content)
	}
	s.dev.Sh("save hooks")
	s.At(".").Sh("cp -a dev alone; cd alone; " + m.install)
	for _, tool := range order {
		s.dev.Sh(map[string]string{"manager": m.install, "guard": "guard install " + consent}[tool])
	}
	if order[len(order)-1] == "manager" && m.displaces && !s.configHooks() {
		repair := gaps(s.dev)[0].Gap.Repair
		if !s.loses(s.dev) {
			s.T.Fatal("verify found a gap that is none")
		}
		s.dev.Sh(repair + " " + consent)
	}
	s.guarded(s.dev)
	s.heard()

	s.dev.Git("push", "origin", "main", "main:two")
	heard := s.heard()
	if runs := strings.Count(heard, "ran"); runs != 1 {
		s.T.Fatalf("the manager's hook ran %d times", runs)
	}
	if m.passesInput {
		contains(s.T, heard, "refs/heads/main", "refs/heads/two")
	}
	if refusal := s.dev.Try("git", "push", "origin", ":t").Output(); strings.Count(refusal, "guard: refused") != 1 {
		s.T.Fatalf("want one refusal:\n%s", refusal)
	}
	if status := s.dev.Git("status", "--porcelain"); status != "" {
		s.T.Fatalf("git status shows:\n%s", status)
	}

	s.dev.Guard("uninstall", consent)
	const hookFiles = `find .git/hooks* $(ls -d .husky* 2>/dev/null) ! -type d | sort | xargs cksum`
	if got, want := s.dev.Sh(hookFiles), s.At("alone").Sh(hookFiles); got != want {
		s.T.Fatalf("uninstall left\n%s\nwhere the manager alone leaves\n%s", got, want)
	}
}

func TestHuskyInANewWorkTree(t *testing.T) {
	testrepos.Need(t, "husky")
	s := newScene(t)
	s.dev.Sh("husky; guard install " + consent + "; git worktree add -q ../linked")
	linked := s.At("linked")
	if !s.configHooks() {
		contains(t, gaps(s.dev)[0].Subject, "linked")
		s.dev.Guard("install", consent)
	}
	s.guarded(linked)
	if status := linked.Git("status", "--porcelain"); status != "" {
		t.Fatalf("git status shows:\n%s", status)
	}
}

func TestPreCommitKeepsRunningAnEarlierHook(t *testing.T) {
	testrepos.Need(t, "pre-commit")
	s := newScene(t)
	s.arrange(`add .pre-commit-config.yaml 'repos: []'; cp "$listener" .git/hooks/pre-push; ` + managers["pre-commit"].install)
	original := unchanged(t, s.dev.Dir)
	s.dev.Guard("install")
	s.dev.Exits(1, "git", "push", "origin", "main:banned")
	contains(t, s.heard(), "refs/heads/banned")
	s.guarded(s.dev)
	s.dev.Guard("uninstall", consent)
	original("uninstall")
}

func TestAChainedPrekGoesBackInFront(t *testing.T) {
	testrepos.Need(t, "prek")
	t.Parallel()
	install := managers["prek"].install
	for _, later := range []string{"true", install} {
		t.Run(later, func(t *testing.T) {
			s := newScene(t)
			s.needs(false)
			for path, content := range managers["prek"].files {
				s.dev.Write(path, content)
			}
			s.dev.Sh(`save hooks; ` + install + `; mv .git/hooks/pre-push ../prek`)
			s.arrange(`cp "$listener" .git/hooks/pre-push; guard install; cp ../prek .git/hooks.chained/pre-push; ` + later)
			s.dev.Sh("guard install; cmp ../prek .git/hooks/pre-push; test ! -e .git/hooks.chained; git push -q origin main")
			s.guarded(s.dev)
		})
	}
}

func TestLFSStillUploads(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"before guard": "git lfs install; guard install",
		// git-lfs will not replace a shim, and when it installs its hooks on its own it does not even say so.
		"after guard":   "guard install; git lfs install || :",
		"never by hand": "git lfs install --skip-repo; guard install",
		"over guard":    "guard install; git lfs install --force; guard verify || guard install",
	} {
		t.Run(name, func(t *testing.T) {
			testrepos.Need(t, "git-lfs")
			s := newScene(t)
			s.dev.Git("remote", "set-url", "origin", "file://"+s.server.Dir)
			s.dev.Sh(script + "; git lfs track '*.bin'; add big.bin large; git worktree add -q ../linked; git push -q origin main")
			s.At("linked").Sh("add other.bin larger; git push -q origin HEAD")
			if objects := s.server.Sh("find lfs/objects -type f | sort | xargs cat"); len(strings.Fields(objects)) != 2 {
				t.Fatalf("the server holds %q", objects)
			}
			s.guarded(s.dev)
		})
	}
}
