package gate

import (
	"context"
	"slices"
	"strings"

	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

// Fallback is what becomes of a change without a proof, where a veto would wreck the operation.
type Fallback int

const (
	// Refuse refuses it all the same.
	Refuse Fallback = iota
	// Archive archives the old tip.
	Archive
	// Keep only keeps it.
	Keep
	// KeepBriefly keeps it in an operation that ends by discarding every kept tip.
	KeepBriefly
)

// Spared is a change that had no proof, and goes on.
type Spared struct {
	proof.Update
	// Archive is set if its old tip gets one.
	Archive proof.RefName
}

// spare judges the refused updates again, by the rules for what must not be vetoed.
func (g Gate) spare(ctx context.Context, d Decision) Decision {
	if g.Unproven == Refuse || d.Allowed() {
		return d
	}
	refused := Updates(d.Refused())
	again := g.judge(ctx, proof.Side{Place: proof.KeepOnly}, refused)
	d.Verdicts = append(slices.DeleteFunc(d.Verdicts, func(v proof.Verdict) bool { return !v.Allowed() }), again.Verdicts...)
	d.Cause, d.OutsideProofs = again.Cause, false
	names := keep.NamesOf(d.Side.Refs)
	for _, v := range again.Destructive() {
		spared := Spared{Update: v.Update}
		if g.Unproven == Archive {
			wanted := v.Update.Ref.Short()
			if v.Update.Ref.Kind() == proof.Archive {
				wanted = strings.TrimSuffix(wanted, "-2") // Such a fetch prunes it every time, and its name must not grow.
			}
			spared.Archive = names.Claim(proof.Archive, wanted)
		}
		d.Spared = append(d.Spared, spared)
	}
	return d
}

// withoutTracking is for a fetch that prunes archives. They were made to outlast the tracking refs, which the next
// fetch may take too.
func withoutTracking(side proof.Side) proof.Side {
	defaults := side.DefaultBranches()
	side.Refs = slices.DeleteFunc(side.Refs, func(ref proof.Ref) bool {
		return ref.Name.Kind() == proof.Tracking && ref.Target == "" && !slices.Contains(defaults, ref.Name)
	})
	return side
}

// hasSpared reports whether an earlier hook of the operation has dealt with all the updates. Older git reports each
// ref of a large deletion a second time, by itself.
func (g Gate) hasSpared(updates []proof.Update) bool {
	if g.Unproven == Refuse {
		return false
	}
	kept := g.Operation.keptKeys(g.state())
	defer kept.close()
	return !slices.ContainsFunc(updates, func(u proof.Update) bool { return u.Old != "" && !kept.has(g.key(u)) })
}

func (g Gate) archiveSpared(ctx context.Context, d Decision) error {
	var archives []proof.Ref
	for _, spared := range d.Spared {
		if spared.Archive != "" {
			archives = append(archives, proof.Ref{Name: spared.Archive, ID: spared.Old})
		}
	}
	return keep.AddArchives(ctx, g.Repo, archives, g.keepsWhen())
}
