package soak

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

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

// model is a server and three clones of two authors, with all that is true of them. Its choices depend on the seed
// and on guard's verdicts, never on an object id, so a seed always takes the same steps.
type model struct {
	random *rand.Rand
	server *testrepos.Repo
	reader *reader
	clones []*clone
	// remote is the server's refs. published is each value that they have ever had, and dropped each that they let go.
	remote             refs
	published, dropped []value
	accounts           *accounts
	// pulls is the forge's pull refs, and requests the pull ref of each branch that has an open request.
	pulls    refs
	requests map[string]string
	// touched is the clone in which this step has run a command. serverTouched is set if one could have written to the server.
	touched       *testrepos.Repo
	serverTouched bool

	author  *oracle.Author
	headers map[*commit]header
	commits map[string]*commit
	// epoch is the date of the first step. It is recent, so that gc expires no reflog.
	epoch          int64
	steps, stories int
	commands       []string
	tally          *tally
}

type clone struct {
	*testrepos.Repo
	name string
	refs refs
	head string
	// stale is set if the branch that is checked out has moved without the work tree.
	stale bool
	// held is each branch's reflog: what its owner has seen. reviewed is the entries that came from pull refs.
	held     map[string][]*commit
	reviewed map[string][]fetched
	// pushed is what the clone has pushed to each branch since it last had no tracking ref for it.
	pushed map[string][]*commit
	// letGo is the tips that guard must have kept.
	letGo []*commit
}

// rootFiles are few enough that developers often edit the same file, and enough that they seldom conflict.
const rootFiles = 6

func newModel(w *testrepos.World, seed uint64) *model {
	random := rand.New(rand.NewPCG(seed, 0))
	author, root := oracle.NewAuthor(random, rootFiles)
	first := w.At("first")
	first.Git("init", "-q")
	oracle.Import(first, root)
	first.Git("update-ref", trunk, root.ID)
	tip := value{commit: root}
	m := &model{
		random: random, author: author, server: readableServer(w, first),
		remote: refs{trunk: tip}, published: []value{tip}, accounts: newAccounts(root), pulls: refs{}, requests: map[string]string{},
		headers: map[*commit]header{}, commits: map[string]*commit{root.ID: root},
		epoch: time.Now().Add(-time.Hour).Unix(), tally: newTally(),
	}
	// Each push and fetch would start threads and a process that find nothing to do.
	first.Sh("git config --global pack.threads 1; git config --global receive.autogc false")
	m.reader = newReader(m.server.Dir)
	for _, dir := range []string{"ann", "ann-laptop", "bob"} {
		name, _, _ := strings.Cut(dir, "-")
		c := &clone{
			Repo: guardedClone(w, m.server, dir), name: name, refs: refs{trunk: tip, tracking + "main": tip}, head: trunk,
			held: map[string][]*commit{trunk: {root}}, reviewed: map[string][]fetched{}, pushed: map[string][]*commit{},
		}
		c.Git("config", "user.name", name)
		c.Git("config", "user.email", address(name))
		m.clones = append(m.clones, c)
	}
	return m
}

func pick[T any](m *model, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m *model) oneIn(n int) bool { return m.random.IntN(n) == 0 }

// run takes steps until it has taken enough, or one goes wrong. No habit comes again before all have had their turn.
func (m *model) run(habits [][]step, steps int) error {
	var err error
	for order := []int(nil); err == nil && m.steps < steps; order = order[1:] {
		if len(order) == 0 {
			order = m.random.Perm(len(habits))
		}
		err = m.follow(habits[order[0]])
	}
	if err == nil {
		m.reader.forget()
		err = m.checkServer()
	}
	for _, c := range m.clones {
		if err == nil {
			err = errors.Join(c.checkRefs(), c.checkKept())
		}
	}
	if err != nil {
		const shown = 60
		return fmt.Errorf("step %d: %w\nafter:\n%s", m.steps, err, strings.Join(m.commands[max(0, len(m.commands)-shown):], "\n"))
	}
	return nil
}

// porcelainOdds is one in how many habits make their commits with git commit, merge, rebase and the like. The others
// write the same commits directly and move the branch with git update-ref, which costs a fifth as much.
const porcelainOdds = 6

func (m *model) follow(habit []step) error {
	people, names := m.random.Perm(len(m.clones)), m.random.Perm(len(topics))
	t := turn{
		model: m, clone: m.clones[people[0]], colleague: m.clones[people[1]],
		branch: heads + topics[names[0]], other: heads + topics[names[1]], porcelain: m.oneIn(porcelainOdds),
	}
	for _, step := range habit {
		m.serverTouched, m.touched = false, nil
		err := step(t)
		if errors.Is(err, errIdle) {
			continue
		}
		if err == nil {
			err = m.followRequests()
		}
		if err == nil {
			err = m.checkTouched()
		}
		if m.steps++; err != nil {
			return err
		}
	}
	return nil
}

// checkTouched looks at the repositories that the step could have changed.
func (m *model) checkTouched() error {
	var err error
	for _, c := range m.clones {
		if c.Repo == m.touched {
			err = c.checkRefs()
		}
	}
	if err == nil && m.serverTouched {
		err = m.checkServer()
	}
	return err
}

func (c *clone) checkRefs() error {
	local, err := c.listRefs()
	if want := c.refs.ids(); err == nil && !maps.Equal(local, want) {
		return fmt.Errorf("%w: %s has %v, want %v", errAstray, filepath.Base(c.Dir), local, want)
	}
	return err
}

// checkServer compares the server's refs with the model's, and looks for all that the server ever had.
func (m *model) checkServer() error {
	found, err := m.reader.read()
	if err != nil {
		return err
	}
	want := m.remote.ids()
	if maps.Copy(want, m.pulls.ids()); !maps.Equal(found.refs, want) {
		return fmt.Errorf("%w: the server has %v, want %v", errAstray, found.refs, want)
	}
	if i := slices.IndexFunc(m.published, func(v value) bool { return !found.has(v.objectID()) }); i >= 0 {
		return fmt.Errorf("%w: the server can no longer give back %s", errLost, m.published[i].objectID())
	}
	return nil
}

func (c *clone) onReftable() bool {
	_, err := os.Stat(c.Path(".git/reftable"))
	return err == nil
}

// listRefs returns the id of every ref that is not symbolic, by full name.
func (c *clone) listRefs() (map[string]string, error) {
	if !c.onReftable() {
		return readRefs(c.Path(".git"))
	}
	ids := map[string]string{}
	for line := range strings.Lines(c.Git("for-each-ref", "--format=%(refname) %(objectname) %(symref)")) {
		if fields := strings.Fields(line); len(fields) == 2 {
			ids[fields[0]] = fields[1]
		}
	}
	return ids, nil
}
