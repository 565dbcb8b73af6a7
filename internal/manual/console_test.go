package manual

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"guard.example/guard/testrepos"
)

func TestConsoleBlocks(t *testing.T) {
	t.Parallel()
	all := sections(t)
	for name := range scenes {
		if len(all[name].blocks["console"]) == 0 {
			t.Errorf("%s has a scene, but no console block", name)
		}
	}
	for name, s := range all {
		if len(s.blocks["console"]) == 0 {
			continue
		}
		t.Run(strings.TrimPrefix(name, "docs/"), func(t *testing.T) {
			t.Parallel()
			scene, found := scenes[name]
			if !found {
				t.Fatalf("%s has a console block, but no scene", name)
			}
			w := testrepos.New(t)
			clone := w.At("src/app").With("ROOT="+w.Dir, "NO_COLOR=1", "TERM=dumb", "GIT_PAGER=cat", "LC_ALL=C")
			clone.Sh(project + scene)
			p := player{clone: clone, root: w.Dir, ids: madeUpIDs{}}
			for _, e := range exchanges(t, strings.Join(s.blocks["console"], "")) {
				p.play(t, e)
			}
		})
	}
}

// exchange is a command, and the lines that the manual shows for it.
type exchange struct {
	command string
	shown   []string
}

func exchanges(t *testing.T, block string) []exchange {
	t.Helper()
	var all []exchange
	for line := range strings.SplitSeq(strings.TrimSuffix(block, "\n"), "\n") {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch {
		case isCommand:
			all = append(all, exchange{command: command})
		case len(all) == 0:
			t.Fatalf("no command comes before %q", line)
		default:
			all[len(all)-1].shown = append(all[len(all)-1].shown, line)
		}
	}
	return all
}

var (
	failure    = regexp.MustCompile(`^(remote: )?guard: (refused|not covered)|^\{"ok":false`)
	assignment = regexp.MustCompile(`^\w+=`)
	shownPath  = regexp.MustCompile(` /(src|srv|usr/local)/`)
)

// player runs the commands of one section.
type player struct {
	clone *testrepos.Repo
	root  string
	ids   madeUpIDs
	// assignments are repeated before each command, since each has a shell of its own.
	assignments string
}

func (p *player) play(t *testing.T, e exchange) {
	t.Helper()
	command := shownPath.ReplaceAllString(p.ids.resolve(e.command), ` "$$ROOT"/$1/`)
	printed, succeeded := p.onTerminal(t, p.assignments+command)
	if assignment.MatchString(command) {
		p.assignments += command + "\n"
	}
	if !p.ids.match(e, printed) {
		t.Fatalf("$ %s\nthe manual shows:\n%s\n\nbut it printed:\n%s", e.command, strings.Join(e.shown, "\n"), strings.Join(printed, "\n"))
	}
	if refused := slices.ContainsFunc(e.shown, failure.MatchString); refused == succeeded {
		t.Fatalf("$ %s\nsucceeded: %t, against what the manual shows:\n%s", e.command, succeeded, strings.Join(printed, "\n"))
	}
}

// onTerminal runs a script, says yes to its questions, and returns the lines that stay on the screen.
func (p *player) onTerminal(t *testing.T, script string) (lines []string, succeeded bool) {
	t.Helper()
	cmd := p.clone.Command("sh", "-c", script)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	var screen strings.Builder
	// A terminal ends in an error rather than in EOF.
	for in := bufio.NewReader(terminal); err == nil; {
		var b byte
		if b, err = in.ReadByte(); err == nil {
			screen.WriteByte(b)
		}
		if err == nil && strings.HasSuffix(screen.String(), "[y/N] ") {
			_, err = io.WriteString(terminal, "y\n")
		}
	}
	for line := range strings.Lines(strings.NewReplacer(p.root, "", "\x1b[K", "").Replace(screen.String())) {
		line = strings.TrimRight(line, " \r\n")
		lines = append(lines, line[strings.LastIndex(line, "\r")+1:]) // Progress is overwritten.
	}
	return lines, cmd.Wait() == nil
}
