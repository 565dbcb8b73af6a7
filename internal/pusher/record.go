package pusher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/identity"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// markerName is an empty file in the git directory. It lies outside guard's own directory, so that a record which was
// lost with that is not taken for one that never began.
const markerName = "guard-knows-pushers"

// When an ordinary push turns the notes into owners, and how long it may take for that.
const (
	longNotes = 32 << 10
	// oldNotes is well within the time for which the commits of a deleted branch are kept.
	oldNotes     = 7 * 24 * time.Hour
	updateBudget = 10 * time.Second
)

// Record is who pushed what to one repository, or to one namespace of it, as one push sees it.
type Record struct {
	git       git.Git
	namespace string
	pusher    account
	gitDir    string
	dir       state.Dir
	name      string
	// commits is nil until a verdict needs it.
	commits map[proof.ID]*commit
}

// Open returns the record for a pre-receive hook, which runs in the git directory. It reads nothing yet.
func Open(g git.Git, namespace string) *Record {
	gitDir := cmp.Or(g.Env.Value("GIT_DIR"), ".")
	r := &Record{git: g, namespace: namespace, pusher: accountOf(g.Env), gitDir: gitDir, dir: state.In(gitDir), name: recordName}
	if namespace != "" {
		r.name += "-" + state.Name(namespace)
	}
	return r
}

// Owners returns the evidence for the proof own, or nil if the push has no account.
func (r *Record) Owners() proof.Owners {
	if r.pusher.ID == "" {
		return nil
	}
	return r.owner
}

func (r *Record) owner(ctx context.Context, branch proof.RefName, id proof.ID) (_ proof.Owner, err error) {
	if r.commits == nil {
		if r.commits, err = r.update(ctx); err != nil {
			return proof.Owner{}, fmt.Errorf("cannot tell who pushed the commits: %w", err)
		}
	}
	switch c := r.commits[id]; {
	case c == nil, c.Owner == account{Name: r.pusher.Name}: // That is nobody, and naming the pusher would only mislead.
		return proof.Owner{}, nil
	case !r.pusher.is(c.Owner):
		return proof.Owner{Other: c.Owner.Name}, nil
	default:
		// Of a commit that is older than the record, only the committer is known.
		return proof.Owner{IsPusher: c.Owner.ID == "" || slices.Contains(c.Branches, r.key(branch))}, nil
	}
}

func (r *Record) key(name proof.RefName) refKey {
	return refKey(state.Name(r.namespace + string(name)))
}

// Note adds a push that guard lets through. Nearly always that starts no git.
// After an error the push may go on: what it brings is then nobody's.
func (r *Record) Note(ctx context.Context, updates []proof.Update) error {
	var pushes []push
	_, quarantine := filepath.Split(r.quarantine())
	for _, u := range updates {
		switch p := (push{Time: time.Now().Unix(), By: r.pusher, New: u.New, Quarantine: quarantine}); {
		case u.Old == u.New:
		case u.Ref.HoldsWork():
			p.Ref, p.Old = r.key(u.Ref), u.Old
			pushes = append(pushes, p)
		case !u.Deletes() && !strings.HasPrefix(string(u.Ref), "refs/notes/"): // The commits of notes come to no branch.
			pushes = append(pushes, p)
		}
	}
	// A server that has never known a pusher needs no record.
	if _, err := os.Stat(r.dir.Path(r.name)); len(pushes) == 0 || err != nil && r.pusher == (account{}) {
		return nil
	}
	f, err := openFile(ctx, r.dir, r.name)
	if err != nil {
		return err
	}
	due := f.size-f.tableSize > max(longNotes, f.tableSize/4) || time.Since(time.Unix(0, f.written)) > oldNotes
	if f.size > 0 && due {
		f.close()
		if f, err = r.shorten(ctx, f.written); err != nil {
			return err
		}
	}
	defer f.close()
	if f.size == 0 {
		if err := r.begin(ctx, f); err != nil {
			return err
		}
	}
	return f.append(encode(append(r.retractions(ctx, f, pushes), pushes...)...))
}

// shorten updates the table that was written at the given time, and opens the record again. If that cannot be done
// the record counts as missing, since it would otherwise grow and slow every push.
func (r *Record) shorten(ctx context.Context, written int64) (*file, error) {
	limited, cancel := context.WithTimeout(ctx, updateBudget)
	defer cancel()
	_, failure := r.update(limited)
	f, err := openFile(ctx, r.dir, r.name)
	if err == nil && failure != nil && f.written == written {
		f.seal = seal{}
	}
	return f, err
}

// begin starts the record from the refs as they are. Only the first record on a forge goes by committers for those.
func (r *Record) begin(ctx context.Context, f *file) error {
	held, err := r.holdings(ctx)
	if err != nil {
		return err
	}
	t := held.table()
	if identity.OnForge(r.git.Env).StartedPush() {
		marker, err := os.OpenFile(filepath.Join(r.gitDir, markerName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		t.First = err == nil && marker.Close() == nil
	}
	return f.replace(t, nil)
}

// holdings lists the kept tips first, so that the push which brought one is never still under way.
func (r *Record) holdings(ctx context.Context) (holdings, error) {
	wrappers, err := keep.Wrappers(ctx, r.git)
	if err != nil {
		return holdings{}, err
	}
	refs, err := r.git.Refs(ctx, r.namespace+string(proof.Branch), r.namespace+string(proof.Tag), r.namespace+string(proof.Archive))
	values := make(map[refKey]proof.ID, len(refs))
	for _, ref := range refs {
		if ref.Target == "" {
			values[r.key(ref.Name[len(r.namespace):])] = ref.ID
		}
	}
	return holdings{values, wrappers}, err
}

// reading is the record and the refs at one moment.
type reading struct {
	seal
	table  table
	pushes []push
	held   holdings
}

// read lists the refs under the lock, so that every push that has moved one is among those that it returns.
func (r *Record) read(ctx context.Context) (now reading, _ error) {
	f, err := openFile(ctx, r.dir, r.name)
	if err != nil {
		return now, err
	}
	defer f.close()
	content, err := f.read()
	if errors.Is(err, errDamaged) {
		if err = r.begin(ctx, f); err == nil {
			content, err = f.read()
		}
	}
	if err == nil {
		now.table, now.pushes, err = decode(content)
	}
	if now.seal = f.seal; err == nil {
		now.held, err = r.holdings(ctx)
	}
	return now, err
}

// update turns the notes into owners, and stores those in their place. It holds no lock while it reads history.
func (r *Record) update(ctx context.Context) (map[proof.ID]*commit, error) {
	now, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	merged, err := r.defaultTip(ctx, now.held.refs)
	if err != nil {
		return nil, err
	}
	moves := chain(now.table.Refs, now.pushes, now.held.refs)
	next, err := now.table.after(ctx, r.git, moves, now.held, merged)
	if err != nil {
		return nil, err
	}
	f, err := openFile(ctx, r.dir, r.name)
	if err != nil {
		return nil, err
	}
	defer f.close()
	content, err := f.read()
	if err != nil || f.written != now.written || f.size < now.size {
		return next.Commits, nil // Another push has been here since, or the next one finds the damage.
	}
	return next.Commits, f.replace(next, append(encode(underWay(moves)...), content[now.size:]...))
}

// defaultTip returns the value of the default branch, or "". A server's HEAD often names a branch that was never pushed.
func (r *Record) defaultTip(ctx context.Context, refs map[refKey]proof.ID) (proof.ID, error) {
	head, err := r.git.SymbolicRef(ctx, proof.RefName(r.namespace)+git.Head)
	if tip := refs[refKey(state.Name(string(head)))]; tip != "" || err != nil {
		return tip, err
	}
	config, err := r.git.ReadConfig(ctx)
	for _, short := range proof.UsualDefaults(config.Stored().Value("init.defaultbranch")) {
		if tip := refs[r.key(proof.Branch.Ref(short))]; tip != "" {
			return tip, err
		}
	}
	return "", err
}

// underWay returns the latest pushes that git may yet carry out.
func underWay(moves []move) (pushes []push) {
	const most, longest = 32, 10 * time.Minute
	for _, m := range moves {
		if m.open && time.Since(time.Unix(m.Time, 0)) < longest {
			pushes = append(pushes, m.push)
		}
	}
	return pushes[max(0, len(pushes)-most):]
}
