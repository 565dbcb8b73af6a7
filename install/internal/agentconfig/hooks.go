package agentconfig

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"guard.example/guard/install/internal/jsonedit"
	"guard.example/guard/internal/harness"
	"guard.example/guard/internal/text"
)

// entryName is what guard's MCP server is called, and its hook where hooks have names.
const entryName = "guard"

// marker tells guard's hook from all others, whichever release wrote it.
const marker = `"$0" hook agent `

// wrapper is the hook's command, up to the path of guard. Whatever goes wrong, the tool runs: Gemini would block it on
// a missing binary, and every harness on the status of a crash.
//
// It is one call of sh, because a harness may hand it to fish. It names no variable, which Gemini would expand.
// Changing it costs every user of Codex a new review.
func (s Settings) wrapper() string {
	failed := `{\"systemMessage\":\"guard: the hook failed, so uncommitted work is not being kept; ` +
		`run guard verify --agent ` + s.Name + `\"}`
	script := fmt.Sprintf(`%s%s; case $? in 0) ;; %d) exit 2 ;; *) echo "%s" ;; esac`, marker, s.Name, harness.RefusedStatus, failed)
	return "/bin/sh -c " + text.Quote(script) + " "
}

// CheckBinary returns an error if a harness's settings cannot name the program.
func CheckBinary(path string) error {
	if !utf8.ValidString(path) || strings.Contains(path, "$") || strings.ContainsFunc(path, unicode.IsControl) {
		return fmt.Errorf("a harness's settings cannot name %q, which has a $, a control character or bytes that are not UTF-8; "+
			"move guard elsewhere", path)
	}
	return nil
}

// group is the hooks that share a matcher.
type group struct {
	Matcher string    `json:"matcher"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
}

// Timeout is how long a harness is to wait. It leaves the hook time to say that it has missed its own deadline.
const Timeout = harness.Deadline + 10*time.Second

func (s Settings) handler(command string) handler {
	h := handler{Type: "command", Command: command, Timeout: int64(Timeout / s.TimeoutUnit)}
	if s.is(harness.Gemini) {
		h.Name = entryName // Or else it shows the whole command each time.
	}
	return h
}

// Hook is one of guard's entries in a file.
type Hook struct {
	Event   harness.Event
	Command string
	// Intact says that it is as this release writes it, for whichever binary.
	Intact bool

	// group and index are its place among the event's hooks.
	group, index int
}

func eventPath(event harness.Event) jsonedit.Path { return jsonedit.Path{"hooks", string(event)} }

func (h Hook) groupPath() jsonedit.Path { return eventPath(h.Event).At(h.group) }

func (h Hook) path() jsonedit.Path { return h.groupPath().To("hooks").At(h.index) }

func (h Hook) isAlone(d *jsonedit.Document) bool { return d.Len(h.groupPath().To("hooks")) == 1 }

// hooksAt returns guard's entries for an event. Other people's may have any shape.
func (s Settings) hooksAt(d *jsonedit.Document, event harness.Event) (found []Hook) {
	for g := range d.Len(eventPath(event)) {
		for i := range d.Len(eventPath(event).At(g).To("hooks")) {
			hook := Hook{Event: event, group: g, index: i}
			if d.Decode(hook.path().To("command"), &hook.Command) != nil || !strings.Contains(hook.Command, marker) {
				continue
			}
			hook.Intact = strings.HasPrefix(hook.Command, s.wrapper()) &&
				d.Holds(hook.path(), s.handler(hook.Command)) && d.Holds(hook.groupPath().To("matcher"), s.Matcher)
			found = append(found, hook)
		}
	}
	return found
}

// Hooks returns guard's entries in the settings as they are now.
func (s Settings) Hooks() (found []Hook, err error) {
	content, err := read(s.HooksFile)
	if err == nil {
		_, err = s.editJSON(File{Text: content}, func(d *jsonedit.Document) error {
			for _, event := range s.Events() {
				found = append(found, s.hooksAt(d, event)...)
			}
			return nil
		})
	}
	return found, Unreadable(s.HooksFile, err)
}

// WithHooks returns the file with exactly one entry of guard's for each event. A new one comes last and an old one
// keeps its place, because Codex trusts each hook by its position.
func (s Settings) WithHooks(f File, binary string) (File, error) {
	want := s.handler(s.wrapper() + text.Quote(binary))
	return s.editJSON(f, func(d *jsonedit.Document) error {
		for _, event := range s.Events() {
			if err := s.setHook(d, event, want); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s Settings) setHook(d *jsonedit.Document, event harness.Event, want handler) error {
	found := s.hooksAt(d, event)
	// A matcher that others' hooks share is not guard's to change.
	if len(found) == 0 || !found[0].isAlone(d) && !d.Holds(found[0].groupPath().To("matcher"), s.Matcher) {
		if err := d.Append(eventPath(event), group{Matcher: s.Matcher, Hooks: []handler{want}}); err != nil {
			return err
		}
		return removeHooks(d, found)
	}
	if err := removeHooks(d, found[1:]); err != nil {
		return err
	}
	if err := d.Set(found[0].groupPath().To("matcher"), s.Matcher); err != nil {
		return err
	}
	return d.Set(found[0].path(), want)
}

// WithoutHooks returns the file with no entry of guard's.
func (s Settings) WithoutHooks(f File) (File, error) {
	return s.editJSON(f, func(d *jsonedit.Document) error {
		for _, event := range slices.Backward(s.Events()) {
			if err := removeHooks(d, s.hooksAt(d, event)); err != nil {
				return err
			}
		}
		return nil
	})
}

func removeHooks(d *jsonedit.Document, hooks []Hook) error {
	for _, hook := range slices.Backward(hooks) {
		path := hook.path()
		if hook.isAlone(d) {
			path = hook.groupPath()
		}
		if err := d.Remove(path); err != nil {
			return err
		}
	}
	return nil
}
