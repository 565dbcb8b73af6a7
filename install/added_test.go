package install

import (
	"strings"
	"testing"
)

func TestAddedLinesRun(t *testing.T) {
	t.Parallel()
	const insert = `insert() { awk -v line="$line" "$1 { print line } 1" .git/hooks/pre-push >../edit; cat ../edit >.git/hooks/pre-push; }; `
	for name, edit := range map[string]string{
		"appended":          `printf '\nif true; then\n%s\nfi\nexit 0' "$line" >>.git/hooks/pre-push`,
		"below the shebang": `insert 'NR == 2'`,
		"below the header":  `insert 'NR == 3'`,
		"above an exit":     `insert '/^exit 0/'`,
		"in two places":     `insert '/^exit 0/'; echo true >>.git/hooks/pre-push`,
	} {
		for _, earlier := range []string{"true", `printf '#!/bin/sh\necho earlier >&2; exit 0\n' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push`} {
			t.Run(name, func(t *testing.T) {
				s := newScene(t)
				s.needs(false)
				const line = `~/listener "$@" || exit`
				s.arrange(earlier + "; guard install")
				s.dev.With("line=" + line).Sh(insert + edit)
				s.dev.Sh(names(t, gaps(s.dev), "pre-push", "edited"))
				contains(t, s.dev.Guard("install"), "already installed")
				s.guarded(s.dev)
				s.heard()
				said := s.dev.Exits(0, "git", "push", "origin", "main:one", "main:two").Stderr
				if heard := s.heard(); strings.Count(heard, "\n") != 2 || strings.Contains(said, "earlier") != (earlier != "true") {
					t.Fatalf("the lines heard\n%s\nand git said\n%s", heard, said)
				}
				s.dev.Exits(1, "git", "push", "origin", "main:banned")

				// From now on, appended lines run at once.
				s.dev.Sh("echo : >>.git/hooks/pre-push; guard verify; guard uninstall " + consent)
				left := map[bool]string{true: "pre-push", false: "pre-push.saved"}[earlier == "true"]
				if hook := s.dev.Read(".git/hooks/" + left); !strings.Contains(hook, line) || strings.Contains(hook, "guard") {
					t.Fatalf("uninstall left:\n%s", hook)
				}
			})
		}
	}
}

func TestAddedLinesThatDoNotParseAreSaved(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	s.dev.Sh(`guard install; hook=.git/hooks/reference-transaction; printf 'echo "unfinished\n' >>$hook`)
	contains(t, s.dev.Guard("install"), "reference-transaction.saved")
	s.dev.Sh("guard verify; add a a")
}

func TestLinesAddedToAServersHooksRun(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	s.server.Sh(`guard install --server .; for hook in pre-receive reference-transaction; do echo "sed 's/^/$hook /' >>~/heard" >>hooks/$hook; done`)
	s.server.Sh(names(t, gaps(s.server), "reference-transaction", "edited"))
	s.dev.Git("push", "origin", "main:one")
	contains(t, s.heard(), "pre-receive 0000", "reference-transaction 0000")
	if s.serverLoses(s.dev) {
		t.Fatal("an unproven deletion went through")
	}
}

func TestLinesAddedToADropInRun(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	scene{World: f.World}.needs(false)
	bare, clone := f.create("app")
	f.guard(0, "install")
	bare.Sh("echo 'echo added ran >&2' >>hooks/pre-receive.d/guard")
	contains(t, f.guard(1, "verify").Stdout, "edited")
	f.guard(0, "install")
	refusesDeletion(clone)
	contains(t, clone.Exits(0, "git", "push", "origin", "main:one").Stderr, "added ran")
	f.guard(0, "uninstall", consent)
	contains(t, clone.Exits(0, "git", "push", "origin", "main:two").Stderr, "added ran")
}
