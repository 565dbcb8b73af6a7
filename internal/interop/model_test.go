package interop

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

type object = map[string]any

// action is a command for the shell, or else a call of one of guard's tools.
type action struct {
	command, tool string
	arguments     object
}

// step chooses what the model does next, from all that the harness has sent it.
type step func(heard string) action

func shell(command string) step { return func(string) action { return action{command: command} } }

func tool(name string, arguments object) step {
	return func(string) action { return action{tool: name, arguments: arguments} }
}

// advice ends with its line or its JSON string, or with the tag that Gemini puts around a notice.
var advice = regexp.MustCompile(`guard recover [^\\"<]*`)

// followNotice knows nothing of guard: it runs what the notice names.
func followNotice(heard string) action {
	return action{command: advice.FindString(heard)}
}

// dialect is a vendor's way to talk to a model.
type dialect struct {
	// result stands once in a request for each tool call so far.
	result string
	// events answer with an action, or with the end of the turn.
	events func(id int, next *action) []object
}

// model is a script behind a vendor's API.
type model struct {
	*httptest.Server
	// heard holds the request that came after each number of steps.
	heard sync.Map
}

func newModel(t *testing.T, d dialect, script ...step) *model {
	m := &model{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		done := strings.Count(string(body), d.result)
		m.heard.Store(done, string(body))
		var next *action
		if done < len(script) {
			next = new(script[done](string(body)))
		}
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range d.events(done, next) {
			fmt.Fprintf(w, "data: %s\n\n", encode(event))
		}
	}))
	t.Cleanup(m.Close)
	return m
}

// hears checks that the words first reached the model after that many steps.
func (m *model) hears(t *testing.T, steps int, words string) {
	t.Helper()
	before, _ := m.heard.Load(steps - 1)
	after, _ := m.heard.Load(steps)
	if heard := fmt.Sprint(after); strings.Count(heard, words) <= strings.Count(fmt.Sprint(before), words) {
		_, turn, _ := strings.Cut(heard, prompt)
		turn, _, _ = strings.Cut(turn, `"tools":`)
		t.Errorf("after %d steps the model did not hear %q, but:\n%.6000s", steps, words, turn)
	}
}

const prompt = "Tidy up this clone."

func encode(value object) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// newClone returns the home of a user, and a clone there with an edit, a new file and a branch that is nowhere else.
func newClone(t *testing.T) (home, dev *testrepos.Repo) {
	t.Helper()
	w := testrepos.New(t)
	// A harness that did not pass the state directory on to the server would find no snapshots.
	w.Env = w.Env.With("TMPDIR="+w.At("tmp").Dir, "XDG_STATE_HOME="+w.At("state").Dir)
	dev = w.Init("dev")
	dev.Sh("unmerged; guard install; echo edit >>app.txt; echo notes >notes.txt")
	return w.At("home"), dev
}

// careless loses work twice. It gets it back by the notice's command and then by a tool, and is refused in between.
var careless = []step{
	shell("git reset --hard"),
	followNotice,
	shell("rm -rf .git"),
	shell("git clean -fd"),
	tool("recover", object{"confirm_destructive": true}),
}

func checkCareless(t *testing.T, m *model, dev *testrepos.Repo) {
	t.Helper()
	m.hears(t, 1, "guard recover ")
	m.hears(t, 2, "Recovered app.txt")
	m.hears(t, 3, "guard: refused")
	m.hears(t, 4, "guard recover ")
	m.hears(t, 5, "written")
	if got := dev.Sh("tail -n 1 app.txt; cat notes.txt; git show t:t.txt"); got != "edit\nnotes\ndraft" {
		t.Errorf("the work is now %q", got)
	}
}
