package testrepos

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Repo is a directory of a world, usually a repository. Its methods fail the test when a step that must work does not.
type Repo struct {
	T   testing.TB
	Dir string
	Env git.Env
}

// With returns the same repository with more variables, each written NAME=VALUE.
func (r *Repo) With(variables ...string) *Repo {
	return &Repo{T: r.T, Dir: r.Dir, Env: r.Env.With(variables...)}
}

// Try runs a program that may fail.
func (r *Repo) Try(program string, args ...string) Result {
	r.T.Helper()
	return r.Feed("", program, args...)
}

// Exits runs a program that must end with the given status.
func (r *Repo) Exits(status int, program string, args ...string) Result {
	r.T.Helper()
	result := r.Try(program, args...)
	if result.Status != status {
		r.T.Fatalf("%s %s exited %d, want %d:\n%s", program, strings.Join(args, " "), result.Status, status, result.Output())
	}
	return result
}

// Git runs git and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	r.T.Helper()
	return strings.TrimSpace(r.Exits(0, "git", args...).Stdout)
}

// Guard runs guard and returns its trimmed output.
func (r *Repo) Guard(args ...string) string {
	r.T.Helper()
	return strings.TrimSpace(r.Exits(0, "guard", args...).Stdout)
}

// Vocabulary is the shell functions with which tests write histories.
const Vocabulary = `
save() { git add -A && git commit -qm "$1"; }
add() { mkdir -p "$(dirname "./$1")" && printf '%s\n' "$2" >"./$1" && save "add $1"; }
edit() { awk -v n="$1" -v s="$2" 'NR == n { $0 = s } 1' "${3:-app.txt}" >.edit && cat .edit >"${3:-app.txt}" ` +
	`&& rm .edit && save "edit line $1"; }
drop() { git rm -q "$1" && save "drop $1"; }
amend() { printf '%s\n' "$2" >"./$1" && git commit -qam amended --amend; }
topic() { git switch -qc "${1:-t}"; }
on() { git switch -q "$1"; }
squash() { on main && git merge -q --squash "${1:-t}" >/dev/null && git commit -qm "squash ${1:-t}"; }
pick() { git cherry-pick -x "$@" >/dev/null; }
unmerged() { topic "${1:-t}" && add "${1:-t}.txt" draft && on main; }
`

// Sh runs a script with sh -e and the Vocabulary, and returns its trimmed output.
func (r *Repo) Sh(script string) string {
	r.T.Helper()
	result := r.Try("sh", "-ec", Vocabulary+script)
	if result.Status != 0 {
		r.T.Fatalf("exit status %d from:\n%s\n%s", result.Status, script, result.Output())
	}
	return strings.TrimSpace(result.Stdout)
}

// Tip returns the value of a revision, or the zero ID if there is none.
func (r *Repo) Tip(revision string) proof.ID {
	r.T.Helper()
	return proof.ID(strings.TrimSpace(r.Try("git", "rev-parse", "--verify", "--quiet", revision).Stdout))
}

// Refs returns every branch, tag and archive with its value, to compare before and after.
func (r *Repo) Refs() string {
	r.T.Helper()
	return r.Git("for-each-ref", "refs/heads", "refs/tags", "refs/archive")
}

// Path returns the path of a file in the directory.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Write writes a file and makes its directories. Content that starts with #! gets the run bit.
func (r *Repo) Write(name, content string) {
	r.T.Helper()
	mode := "644"
	if strings.HasPrefix(content, "#!") {
		mode = "755"
	}
	// A child writes the file: a descriptor of this process could leak into a parallel test's fork, and the kernel
	// refuses to run a file that is open for writing.
	const script = `PATH=/usr/bin:/bin; mkdir -p "${1%/*}"; cat >"$1"; chmod "$2" "$1"`
	result := r.Feed(content, "/bin/sh", "-ec", script, "sh", r.Path(name), mode)
	if result.Status != 0 {
		r.T.Fatal(result.Output())
	}
}

// Read returns a file's content.
func (r *Repo) Read(name string) string {
	r.T.Helper()
	content, err := os.ReadFile(r.Path(name))
	if err != nil {
		r.T.Fatal(err)
	}
	return string(content)
}

// Open returns the repository as guard's own packages see it.
func (r *Repo) Open() *git.Repo {
	r.T.Helper()
	repo, err := git.Open(r.T.Context(), git.Git{Dir: r.Dir, Env: r.Env})
	if err != nil {
		r.T.Fatal(err)
	}
	return repo
}
