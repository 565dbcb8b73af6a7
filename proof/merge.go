package proof

import (
	"context"

	"guard.example/guard/proof/internal/lines"
)

// outcome says how the three-way merge of one file compares with an expected result.
type outcome int

const (
	conflicts outcome = iota
	differs
	// unlike is one of those two.
	unlike
	matches
	// needsLines is the answer of compare where ids and modes cannot tell.
	needsLines
)

func (o outcome) fails() bool { return o < matches }

func outcomeOf(same bool) outcome {
	if same {
		return matches
	}
	return differs
}

// pick merges a value that cannot be merged in parts.
func pick[T comparable](base, ours, theirs T) (merged T, clean bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

// compare merges a file as far as ids and modes allow.
func compare(base, ours, theirs, want File) outcome {
	if merged, clean := pick(base, ours, theirs); clean {
		return outcomeOf(merged == want)
	}
	mode, clean := pick(base.Mode, ours.Mode, theirs.Mode)
	if !clean || !base.regular() || !ours.regular() || !theirs.regular() {
		return conflicts
	}
	if id, clean := pick(base.ID, ours.ID, theirs.ID); clean {
		return outcomeOf(File{mode, id} == want)
	}
	if mode != want.Mode {
		return differs
	}
	return needsLines
}

// mergeKey holds the blobs of a merge: base, ours, theirs and the expected result.
type mergeKey [4]ID

// gives reports whether the three-way merge of a file is clean and is want.
func (s *search) gives(ctx context.Context, base, ours, theirs, want File) (bool, error) {
	got, err := s.merge(ctx, base, ours, theirs, want, false)
	return got == matches, err
}

// merge merges a file, by lines where both sides have changed them, and compares the result with want.
// Unless it must tell why, it saves the diffs of most merges that fail.
func (s *search) merge(ctx context.Context, base, ours, theirs, want File, why bool) (outcome, error) {
	if got := compare(base, ours, theirs, want); got != needsLines {
		return got, nil
	}
	key := mergeKey{base.ID, ours.ID, theirs.ID, want.ID}
	if got, known := s.merges[key]; known && (got != unlike || !why) {
		return got, nil
	}
	texts, ids := map[ID]string{}, distinct(key[:])
	err := s.history.Blobs(ctx, ids, func(id ID, content []byte) {
		if content != nil && lines.IsText(content) {
			texts[id] = string(content)
		}
	})
	got := conflicts
	switch {
	case err != nil:
		return got, err
	case len(texts) < len(ids):
	case !why && lines.RulesOut(s.seed, texts[base.ID], texts[ours.ID], texts[theirs.ID], texts[want.ID]):
		got = unlike
	default:
		if merged, clean := lines.Merge(texts[base.ID], texts[ours.ID], texts[theirs.ID]); clean {
			got = outcomeOf(merged == texts[want.ID])
		}
	}
	s.merges[key] = got
	return got, nil
}
