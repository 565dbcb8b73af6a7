package soak

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"guard.example/guard/testrepos"
	"guard.example/guard/testrepos/oracle"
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

// model is a server and three clones, with all that is true of them. Its choices depend on the seed and on guard's
// verdicts, never on an object id, so a seed always takes the same steps.
type model struct {
	random *rand.Rand
	server *testrepos.Repo
	reader *reader
	clones []*clone
	// remote is the server's refs. published is each value that they have ever had, and dropped each that they let go.
	remote             refs
	published, dropped []value

	author         *oracle.Author
	steps, stories int
	commands       []string
	verdicts       tally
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

// rootFiles are few enough that developers often edit the same file, and enough that they seldom conflict.
const rootFiles = 6

func newModel(w *testrepos.World, seed uint64, verdicts tally) *model {
	random := rand.New(rand.NewPCG(seed, 0))
	author, root := oracle.NewAuthor(random, rootFiles)
	first := w.At("first")
	first.Git("init", "-q")
	oracle.Import(first, root)
	first.Git("update-ref", trunk, root.ID)
	tip := value{commit: root}
	m := &model{
		random: random, author: author, server: readableServer(w, first),
		remote: refs{trunk: tip}, published: []value{tip}, verdicts: verdicts,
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

// run takes steps until it has taken enough, or one goes wrong. No habit comes again before all have had their turn.
func (m *model) run(habits [][]step, steps int) error {
	for order := []int(nil); m.steps < steps; order = order[1:] {
		if len(order) == 0 {
			order = m.random.Perm(len(habits))
		}
		if err := m.follow(habits[order[0]]); err != nil {
			const shown = 40
			return fmt.Errorf("step %d: %w\nafter:\n%s", m.steps, err, strings.Join(m.commands[max(0, len(m.commands)-shown):], "\n"))
		}
	}
	return nil
}

func (m *model) follow(habit []step) error {
	t := turn{model: m, clone: pick(m, m.clones...), branch: heads + pick(m, topics...)}
	for _, step := range habit {
		err := step(t)
		if errors.Is(err, errIdle) {
			continue
		}
		if err == nil {
			err = t.check()
		}
		if m.steps++; err != nil {
			return err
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
