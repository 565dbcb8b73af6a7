package hooks_test

import "testing"

func TestARefusalNamesANearMiss(t *testing.T) {
	const request = `topic r; edit 5 one; `
	for name, c := range map[string]struct{ script, near string }{
		"a suggestion":              {`edit 6 two; add a a; topic web; edit 5 suggested; squash web; edit 5 later`, "differs in app.txt"},
		"a suggestion for all":      {`topic web; edit 5 suggested; squash web`, "differs in app.txt"},
		"a commit after the squash": {`edit 6 two; squash r; on r; add late x`, "differs in late"},
		"many paths":                {`seq 9 >a; for f in b c d; do echo x >$f; done; save; topic web; for f in b c d; do echo y >$f; done; save; squash web`, "differs in b, c and 1 more"},
		"a rival's edit":            {`on main; export GIT_AUTHOR_EMAIL=ana@example.com; edit 5 hers`, ""},
		"an edit elsewhere":         {`on main; edit 30 other`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newClone(t)
			r.Sh("save() { git add -A; git commit -qm x; }; " + request + c.script + "; on main")
			r.Attempt("git branch -f web main")
			for _, said := range []string{"git branch -D r", "guard check r"} {
				if refusal := r.Refuses(r, said); c.near == "" {
					refusal.Lacks("nearly")
				} else {
					refusal.Has("in main is nearly this branch, but " + c.near)
				}
			}
		})
	}
}

func TestARefusalNamesTheLocalCopy(t *testing.T) {
	s := newScene(t, "")
	s.Refuses(s.remote, "git push origin :t").Lacks("no other copy")
	s.Refuses(s.remote, "git branch -q t origin/t; git push origin :t").Has("origin has no other copy of t; your own t counts once")
	s.Refuses(s.remote, "git branch -q renamed t; git push origin :t").Has("your branch renamed holds it")
}

func TestAnArchiveGetsNoFurtherArchive(t *testing.T) {
	s := newScene(t, "git update-ref refs/archive/t t; git branch -qD t; unmerged u")
	s.Refuses(s.remote, "git push origin :refs/archive/t").Has("last copy", "Discard an archive").Lacks("git push", "t-2")
	s.Refuses(s.remote, "git push origin :refs/archive/t :u").Has("last copy", ":refs/archive/u").Lacks("t-2")
}
