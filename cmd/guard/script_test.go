package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

var update = flag.Bool("update", false, "rewrite the expected text in testdata/*.txtar")

// TestScripts runs testdata/*.txtar. testdata/README.md says how to read and write them.
func TestScripts(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	functions, err := os.ReadFile("testdata/functions.sh")
	if err != nil {
		t.Fatal(err)
	}
	shell := testrepos.Vocabulary + string(functions)
	gitConfig := w.At("home").Read(".gitconfig")
	conditions := map[string]bool{"reftable": w.Init("probe").Open().Reftable(), "config-hooks": w.GitAtLeast(git.ConfigHooks)}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars, testrepos.Environment(env.WorkDir).Without("TMPDIR").With("TZ=UTC", "BIN="+testrepos.Binaries())...)
			return errors.Join(os.MkdirAll(home, 0o755), os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o644))
		},
		Condition: func(name string) (bool, error) {
			holds, known := conditions[name]
			if !known {
				return false, errors.New("unknown condition " + name)
			}
			return holds, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"sh":   func(ts *testscript.TestScript, _ bool, args []string) { ts.Check(runShell(ts, shell+args[0])) },
			"play": func(ts *testscript.TestScript, _ bool, args []string) { play(ts, shell, ts.ReadFile(args[0])) },
		},
	})
}

func runShell(ts *testscript.TestScript, script string) error { return ts.Exec("sh", "-ec", script) }

// play runs the commands of a transcript, and prints the transcript anew with what they answer now.
func play(ts *testscript.TestScript, shell, transcript string) {
	var played strings.Builder
	names := objectNames{ts: ts, byID: map[string]string{}, uses: map[string]int{}}
	for line := range strings.Lines(transcript) {
		command, isCommand := strings.CutPrefix(line, "$ ")
		if isCommand || strings.HasPrefix(line, "# ") {
			if !isCommand && played.Len() > 0 {
				played.WriteString("\n")
			}
			played.WriteString(line)
		}
		if isCommand {
			played.WriteString(objectID.ReplaceAllStringFunc(normalise(ts, answer(ts, shell, command)), names.of))
		}
	}
	fmt.Fprint(ts.Stdout(), played.String())
}

// answer runs a command, and returns its output, its errors and its exit status.
func answer(ts *testscript.TestScript, shell, command string) string {
	err := runShell(ts, shell+command)
	// git's own complaints and exit statuses differ between its releases.
	isGit := strings.HasPrefix(command, "git ")
	said := []string{ts.ReadFile("stdout")}
	for line := range strings.Lines(ts.ReadFile("stderr")) {
		if !isGit || strings.Contains(line, "guard: ") {
			said = append(said, "2> "+strings.TrimRight(line, " \n")+"\n")
		}
	}
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case exited && isGit:
		said = append(said, "[git fails]\n")
	case exited:
		said = append(said, fmt.Sprintf("[exit %d]\n", exit.ExitCode()))
	default:
		ts.Check(err)
	}
	return strings.Join(said, "")
}

var (
	objectID  = regexp.MustCompile(`\b([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{7})\b`)
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[0-9:.]+Z?|[A-Z][a-z]{2} \d\d \d\d:\d\d`)
	snapshot  = regexp.MustCompile(`\d{8}-\d{6}-\w{6}`)
	age       = regexp.MustCompile(`\d+ \w+(, \d+ \w+)? ago`)
	variable  = regexp.MustCompile(`("release":|hostname=)"[^"]*"`)
	// gitsWords is what git said, which guard passes on after the name of git's command: in text, and in JSON.
	gitsWords = regexp.MustCompile(`(?m)^(2> .*?git [a-z-]+: ).*|(git [a-z-]+: )(?:[^"\\\n]|\\.)*`)
	// jsonBreaks gives each element of a list, and what follows the list, a line of its own.
	jsonBreaks = strings.NewReplacer(`[{"`, "[\n  {\"", `},{"`, "},\n  {\"", `}],"`, "}],\n \"", `,"audit":`, ",\n \"audit\":", `},"`, "},\n \"")
)

// normalise replaces what differs from run to run.
func normalise(ts *testscript.TestScript, s string) string {
	s = strings.NewReplacer(ts.Getenv("WORK"), "$WORK", ts.Getenv("BIN"), "$BIN").Replace(s)
	s = snapshot.ReplaceAllString(s, "SNAPSHOT")
	s = age.ReplaceAllString(timestamp.ReplaceAllString(s, "TIME"), "AGE")
	s = gitsWords.ReplaceAllString(variable.ReplaceAllString(s, `$1"…"`), "$1$2…")
	return jsonBreaks.Replace(s)
}

// objectNames names commits and tags by their subjects, which are the same under every hash.
type objectNames struct {
	ts   *testscript.TestScript
	byID map[string]string
	uses map[string]int
}

func (n objectNames) of(id string) string {
	short := id[:7]
	if n.byID[short] == "" {
		n.ts.Check(runShell(n.ts, `for dir in "$WORK"/*.git "$WORK"/*/.git; do git --git-dir="$dir" cat-file -p `+id+` 2>/dev/null && break; done; true`))
		_, message, _ := strings.Cut(n.ts.ReadFile("stdout"), "\n\n")
		name, _, found := strings.Cut(message, "\n")
		if !found {
			name = "missing"
		}
		if n.uses[name]++; n.uses[name] > 1 {
			name += fmt.Sprint(" #", n.uses[name])
		}
		n.byID[short] = name
	}
	if id == short {
		return "<" + n.byID[short] + "…>"
	}
	return "<" + n.byID[short] + ">"
}
