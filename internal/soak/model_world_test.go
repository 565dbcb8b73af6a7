package soak

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"guard.example/guard/testrepos"
)

// The ways in which guard can part from the model.
var (
	errAllowed = errors.New("allowed without proof")
	errRefused = errors.New("refused in spite of proof")
	errLost    = errors.New("lost")
	errAstray  = errors.New("git and the model differ")
)

// errIdle is a step that has nothing to work on. It does not count.
var errIdle = errors.New("idle")

// model is a server and three clones, with all that is true of them. Its choices depend on the seed alone, never on
// an object id, so a seed always takes the same steps.
type model struct {
	random *rand.Rand
	server *testrepos.Repo
	reader *reader
	clones []*clone
	// remote is the server's refs. published is each value that they have ever had, and dropped each that they let go.
	remote             refs
	published, dropped []value

	steps              int
	nextLine, nextFile place
	commands           []string
	verdicts           tally
}

type clone struct {
	*testrepos.Repo
	refs refs
	head string
	// held is each branch's reflog: what its owner has seen.
	held map[string][]*commit
	// letGo is the tips that guard must have kept.
	letGo []*commit
}

func newModel(w *testrepos.World, seed uint64, verdicts tally) *model {
	first := w.At("first")
	first.Write(ledger, work{}.content(0))
	root := &commit{id: first.Sh(`git init -q; save base; git rev-parse HEAD`), tree: work{}}
	tip := value{commit: root}
	m := &model{
		random: rand.New(rand.NewPCG(seed, 0)), server: readableServer(w, first),
		remote: refs{trunk: tip}, published: []value{tip}, nextFile: ledgerLines, verdicts: verdicts,
	}
	m.reader = newReader(m.server.Dir)
	for _, name := range []string{"ann", "bob", "cy"} {
		m.clones = append(m.clones, &clone{
			Repo: guardedClone(w, m.server, name), refs: refs{trunk: tip, tracking + "main": tip},
			head: trunk, held: map[string][]*commit{trunk: {root}},
		})
	}
	return m
}

func pick[T any](m *model, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m *model) oneIn(n int) bool { return m.random.IntN(n) == 0 }

// run takes steps until it has taken enough, or one goes wrong.
func (m *model) run(steps int) error {
	for m.steps < steps {
		t := turn{model: m, clone: pick(m, m.clones...), branch: heads + pick(m, topics...)}
		for _, step := range pick(m, habits...) {
			err := step(t)
			if errors.Is(err, errIdle) {
				continue
			}
			if err == nil {
				err = t.check()
			}
			if m.steps++; err != nil {
				const shown = 40
				return fmt.Errorf("step %d: %w\nafter:\n%s", m.steps, err, strings.Join(m.commands[max(0, len(m.commands)-shown):], "\n"))
			}
		}
	}
	return nil
}

// check compares the refs at both ends with the model's, and looks for all that the server ever had.
func (t turn) check() error {
	local := listRefs(t.Repo)
	delete(local, tracking+"HEAD")
	if want := t.refs.ids(); !maps.Equal(local, want) {
		return fmt.Errorf("%w: the clone has %v, want %v", errAstray, local, want)
	}
	found, err := t.reader.read()
	if err != nil {
		return err
	}
	if want := t.remote.ids(); !maps.Equal(found.refs, want) {
		return fmt.Errorf("%w: the server has %v, want %v", errAstray, found.refs, want)
	}
	if i := slices.IndexFunc(t.published, func(v value) bool { return !found.has(v.objectID()) }); i >= 0 {
		return fmt.Errorf("%w: the server can no longer give back %s", errLost, t.published[i].objectID())
	}
	return nil
}

// listRefs returns the id of every ref, by full name.
func listRefs(r *testrepos.Repo) map[string]string {
	ids := map[string]string{}
	for line := range strings.Lines(r.Git("for-each-ref", "--format=%(refname) %(objectname)")) {
		name, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		ids[name] = id
	}
	return ids
}
