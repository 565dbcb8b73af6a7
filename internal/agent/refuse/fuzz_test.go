package refuse

import (
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
	"guard.example/guard/testrepos"
)

// pushOptions are those of git push, as git rev-parse --parseopt wants them.
const pushOptions = `v,verbose q,quiet repo= all branches mirror d,delete tags n,dry-run porcelain f,force force-with-lease? force-if-includes
	recurse-submodules= thin receive-pack= exec= u,set-upstream progress prune verify follow-tags signed? atomic o,push-option= 4,ipv4 6,ipv6`

// FuzzPushLine has git's own parser spell out each command line. Nothing is pushed.
func FuzzPushLine(f *testing.F) {
	for _, seed := range []string{"-uf origin a", "origin --del -o -f --no-dry a", "-no--force --force-w=a --no-force-w -- -d", "--rep --mirror --pru -"} {
		f.Add(seed)
	}
	g := git.Git{Env: testrepos.New(f).Env}.In("/")
	spec := []byte("push\n--\n" + strings.Join(strings.Fields(pushOptions), " help\n") + " help\n")
	f.Fuzz(func(t *testing.T, line string) {
		if strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' || r == '\'' || r == '!' }) {
			return // git would quote these.
		}
		args := strings.Fields(line)
		out, err := g.Feed(t.Context(), spec, append([]string{"rev-parse", "--parseopt", "--stuck-long", "--"}, args...)...)
		spelt, isSet := strings.CutPrefix(strings.ReplaceAll(string(out.Stdout), "'", ""), "set -- ")
		if err != nil || !isSet {
			return
		}
		words := strings.Fields(spelt)
		end := slices.Index(words, "--")
		p := parsePush(shell.GitCall{Command: "push", Args: args})
		for name, short := range map[string]string{"force": "-f", "delete": "-d", "dry-run": "-n", "force-with-lease": "", "mirror": "", "prune": "", "verify": ""} {
			on := false
			for _, word := range words[:end] {
				word, _, _ = strings.Cut(word, "=")
				on = word == "--"+name || on && word != "--no-"+name
			}
			if p.has("--"+name, short) != on || !slices.Equal(p.operands, words[end+1:]) {
				t.Fatalf("git reads %q as %q, and guard as %+v", line, spelt, p)
			}
		}
	})
}
