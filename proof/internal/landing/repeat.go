package landing

import (
	"cmp"
	"context"
	"slices"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/proof/internal/memo"
	"guard.example/guard/proof/internal/object"
	"guard.example/guard/proof/internal/tree"
)

// repeat is a piece of a run's undone work that a revision of the target makes too.
type repeat struct {
	by revision
	// goneFrom reports whether a later version of the file, or its absence, has the undo.
	goneFrom func(tree.Entry) (bool, error)
}

// reference returns the version against which the file's undone work shows.
func (f *revisedFile) reference() tree.Entry { return cmp.Or(f.final, f.base) }

// readAhead reads the blobs of some revisions in one batch, which a partial clone fetches in one request.
func (t *Target) readAhead(ctx context.Context, revisions []revision) {
	files := make([]object.File, 0, 2*len(revisions))
	for _, r := range revisions {
		files = append(files, r.old.File, r.new.File)
	}
	_ = t.trees.ReadSums(ctx, files) // A blob that is needed fails again.
}

// dropKeptWork leaves out the revisions whose every edit is plainly still there, and notes the other edits of the rest.
func (t *Target) dropKeptWork(ctx context.Context, f *revisedFile) error {
	t.readAhead(ctx, f.work)
	final := f.reference()
	finalText, finalIsText, err := t.trees.Texts(ctx, final.File)
	if err != nil {
		return err
	}
	var rest []revision
	for _, work := range f.work {
		var texts []lines.Text
		areText := false
		if final.Exists() && finalIsText && work.new.Exists() {
			if texts, areText, err = t.textsOf(ctx, work); err != nil {
				return err
			}
		}
		if areText {
			work.superseded = lines.Superseded(texts[0], texts[1], finalText[0])
		}
		renamed, remoded := work.new.Path != work.old.Path && work.new.Path != final.Path, work.new.Mode != final.Mode
		if !areText || renamed || remoded || len(work.superseded.Changed) > 0 {
			rest = append(rest, work)
		}
	}
	f.work = rest
	return nil
}

// textsOf returns both versions of a revision that leaves text. If that was not text before, all of it is new.
func (t *Target) textsOf(ctx context.Context, r revision) (_ []lines.Text, areText bool, _ error) {
	if texts, areText, err := t.trees.Texts(ctx, r.old.File, r.new.File); areText || err != nil {
		return texts, areText, err
	}
	return t.trees.Texts(ctx, object.File{}, r.new.File)
}

// repeats returns the undone work on the file that the target's revisions make too.
// Going back to what the run's base holds is never among it: that is a revert, which does not undo a landing.
func (c *comparison) repeats(ctx context.Context, f *revisedFile, theirs []revision) ([]repeat, error) {
	if !f.reference().Exists() {
		return c.repeatedFiles(ctx, f, theirs)
	}
	var found []repeat
	for _, other := range theirs {
		deletes := func(r revision) bool { return !r.new.Exists() }
		if deletes(other) && f.base.Exists() && f.final.Exists() && slices.ContainsFunc(f.work, deletes) {
			found = append(found, repeat{other, func(e tree.Entry) (bool, error) { return e.Exists(), nil }})
		}
		found = append(found, repeatedValue(f, other, func(e tree.Entry) object.Path { return cmp.Or(f.runsNames[e.Path], e.Path) })...)
		found = append(found, repeatedValue(f, other, func(e tree.Entry) object.Mode { return e.Mode })...)
	}
	theirs = slices.DeleteFunc(theirs, func(r revision) bool { return !editsContent(r) })
	edits, err := c.repeatedContent(ctx, f, theirs)
	if err != nil {
		return nil, err
	}
	whole, err := c.repeatedWhole(ctx, f, theirs)
	return slices.Concat(found, edits, whole), err
}

func editsContent(r revision) bool { return r.new.Exists() && r.new.ID != r.old.ID }

// repeatedValue is for what cannot be changed in part: a file's name, its mode, and binary content.
func repeatedValue[T comparable](f *revisedFile, other revision, of func(tree.Entry) T) []repeat {
	value, final := of(other.new), of(f.reference())
	sets := func(r revision) bool { return r.new.Exists() && of(r.new) == value && of(r.old) != value }
	if value == final || value == of(f.base) || !sets(other) || !slices.ContainsFunc(f.work, sets) {
		return nil
	}
	return []repeat{{other, func(e tree.Entry) (bool, error) { return !e.Exists() || of(e) == final, nil }}}
}

// repeatedFiles is for a file that the run added and deleted again. The target repeats that if it adds a file like it.
func (t *Target) repeatedFiles(ctx context.Context, f *revisedFile, theirs []revision) ([]repeat, error) {
	var versions []object.File
	for _, work := range f.work {
		versions = append(versions, work.new.File)
	}
	isLike := func(e tree.Entry) (bool, error) {
		if !e.Exists() || slices.ContainsFunc(versions, func(v object.File) bool { return v.ID == e.ID }) {
			return e.Exists(), nil
		}
		profiles, err := t.trees.Profiles(ctx, append([]object.File{e.File}, versions...))
		return len(lines.NewCatalog(profiles[1:]).Like(profiles[0], tree.Similar)) > 0, err
	}
	var found []repeat
	for _, other := range theirs {
		was, err := isLike(other.old)
		if err != nil {
			return nil, err
		}
		if is, err := isLike(other.new); err != nil {
			return nil, err
		} else if is && !was {
			found = append(found, repeat{other, func(e tree.Entry) (bool, error) { return !e.Exists(), nil }})
		}
	}
	return found, nil
}

// repeatedContent compares the revisions line by line, each as the edits by which it departs from the reference.
func (t *Target) repeatedContent(ctx context.Context, f *revisedFile, theirs []revision) ([]repeat, error) {
	if len(theirs) == 0 {
		return nil, nil
	}
	t.readAhead(ctx, theirs)
	var found []repeat
	// A diff against the reference is dear in a long run, so it is made only for revisions that have a line in common.
	changedBy, changedIn := map[lines.Mark][]int{}, make([][]lines.Mark, len(theirs))
	reference, referenceIsText, err := t.trees.Texts(ctx, f.reference().File)
	if err != nil {
		return nil, err
	}
	for i, other := range theirs {
		changed, err := t.changedLines(ctx, other)
		if err != nil {
			return nil, err
		}
		if !changed.areText || !referenceIsText {
			found = append(found, repeatedValue(f, other, func(e tree.Entry) object.ID { return e.ID })...)
			continue
		}
		changedIn[i] = changed.Changed
		for _, line := range changed.Changed {
			changedBy[line] = append(changedBy[line], i)
		}
	}
	if len(changedBy) == 0 {
		return found, nil
	}
	v := versions{t.trees, f.reference().ID, reference[0], &memo.Cache[object.ID, []lines.Edit]{Most: mostEditBytes}}
	slices.SortStableFunc(f.work, oldestFirst)
	var soFar []lines.Edit
	for _, work := range f.work {
		alike := sharingALine(work, changedBy)
		if len(alike) == 0 {
			continue
		}
		before, after, err := v.across(ctx, work)
		if err != nil {
			return nil, err
		}
		// Work may be done in steps: to rewrite a line and then delete the result is to delete that line.
		undone := lines.Between(before, after)
		soFar = append(soFar, undone...)
		undone = append(undone, lines.Within(after, soFar)...)
		marks := lines.MarksOf(undone)
		for _, i := range alike {
			// The line in common may be one that the run has kept after all.
			if !slices.ContainsFunc(changedIn[i], func(mark lines.Mark) bool { return marks[mark] }) {
				continue
			}
			repeats, err := v.repeatedEdits(ctx, undone, theirs[i], f.base)
			if err != nil {
				return nil, err
			}
			found = append(found, repeats...)
		}
	}
	return found, nil
}

// changedLines is what a revision does to a file's lines, if both versions are text.
type changedLines struct {
	areText bool
	lines.MarkedEdits
}

// changedLines remembers its answers, since every branch that was open at the time asks about a revision of the target.
func (t *Target) changedLines(ctx context.Context, r revision) (changedLines, error) {
	files := [...]object.File{r.old.File, r.new.File}
	if changed, known := t.changed.Load(files); known {
		return changed, nil
	}
	texts, areText, err := t.trees.Texts(ctx, files[:]...)
	if !areText {
		return changedLines{}, err
	}
	changed := changedLines{true, lines.Distinctive(texts[0], texts[1])}
	t.changed.Store(files, changed, 1+len(changed.Changed)+len(changed.Vicinity))
	return changed, nil
}

// sharingALine returns the positions of the target's revisions that have a line in common with the work. It notes them
// under the lines that the work adds, so that they are compared with later work on those lines too.
func sharingALine(work revision, changedBy map[lines.Mark][]int) []int {
	var alike []int
	for _, line := range work.superseded.Changed {
		alike = append(alike, changedBy[line]...)
	}
	slices.Sort(alike)
	alike = slices.Compact(alike)
	for _, removal := range work.superseded.Undoing {
		changedBy[removal] = append(changedBy[removal], alike...)
	}
	return alike
}

// versions holds the edits by which versions of a file depart from one reference.
type versions struct {
	trees       *tree.Store
	referenceID object.ID
	reference   lines.Text
	known       *memo.Cache[object.ID, []lines.Edit]
}

// mostEditBytes bounds the edits that are remembered. In a minified file, each is as large as the file.
const mostEditBytes = 16 << 20

// edits takes a version that is no text for an empty one, which differs everywhere.
func (v versions) edits(ctx context.Context, e tree.Entry) ([]lines.Edit, error) {
	if edits, known := v.known.Load(e.ID); known || e.ID == v.referenceID {
		return edits, nil
	}
	texts, isText, err := v.trees.Texts(ctx, e.File)
	if err != nil {
		return nil, err
	}
	var text lines.Text
	if isText {
		text = texts[0]
	}
	edits := lines.Edits(v.reference, text)
	v.known.Store(e.ID, edits, lines.SizeOf(edits))
	return edits, nil
}

// across returns the edits of the versions before and after a revision.
func (v versions) across(ctx context.Context, r revision) (before, after []lines.Edit, err error) {
	if before, err = v.edits(ctx, r.old); err != nil {
		return nil, nil, err
	}
	after, err = v.edits(ctx, r.new)
	return before, after, err
}

// repeatedEdits returns what the other revision repeats of the undone edits.
func (v versions) repeatedEdits(ctx context.Context, undone []lines.Edit, other revision, base tree.Entry) ([]repeat, error) {
	inBase, err := v.edits(ctx, base)
	if err != nil {
		return nil, err
	}
	before, after, err := v.across(ctx, other)
	if err != nil {
		return nil, err
	}
	beyondBase := slices.DeleteFunc(slices.Clone(after), func(e lines.Edit) bool { return slices.ContainsFunc(inBase, e.Equal) })
	var found []repeat
	for _, r := range lines.Repeats(undone, lines.Between(before, beyondBase)) {
		// The target's rewrites of neighboring lines add up to a doubtful edit, so that counts only in a single commit.
		if r.Doubtful && other.commit == nil {
			continue
		}
		found = append(found, repeat{other, func(e tree.Entry) (bool, error) {
			edits, err := v.edits(ctx, e)
			return err == nil && (!e.Exists() || r.GoneFrom(edits)), err
		}})
	}
	return found, context.Cause(ctx)
}
