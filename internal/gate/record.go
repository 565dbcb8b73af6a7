package gate

import (
	"context"
	"slices"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/explain/reason"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// keepAndRecord keeps the old tips and then writes the log, for the verdicts that no earlier hook of the operation has seen.
func (g Gate) keepAndRecord(ctx context.Context, d Decision) error {
	verdicts := d.Destructive()
	if len(verdicts) == 0 {
		return nil
	}
	kept := g.Operation.keptKeys(g.state())
	defer kept.close()
	seen := map[proof.Update]bool{} // A push may name a ref twice, the second time by a symbolic ref.
	verdicts = slices.DeleteFunc(verdicts, func(v proof.Verdict) bool {
		repeated := seen[v.Update]
		seen[v.Update] = true
		return repeated || kept.has(g.key(v.Update))
	})
	if len(verdicts) == 0 {
		return nil
	}
	// A reflog goes with its ref, and may hold tips that nothing else does.
	var deleted []proof.Ref
	for _, v := range verdicts {
		if u := v.Update; u.Deletes() && u.Ref.Kind() != proof.Tag && d.Side.Place != proof.Remote {
			deleted = append(deleted, proof.Ref{Name: g.fullName(u), ID: u.Old})
		}
	}
	earlier, err := keep.Earlier(ctx, g.Repo, deleted)
	if err != nil {
		return err
	}
	var tips []keep.Tip
	records, keys := make([]audit.Record, len(verdicts)), make([][]byte, len(verdicts))
	for i, v := range verdicts {
		r := g.newRecord(v.Update)
		r.Allowed = true
		r.Reversible = g.reversible()
		r.Proof = &v.Proof
		r.Witness = v.Witness.Name
		r.Kept = append([]proof.ID{r.Old}, earlier[r.Ref]...)
		r.Change = g.change(v.Update)
		records[i], keys[i] = r, g.key(v.Update)
		for _, id := range r.Kept {
			tips = append(tips, keep.Tip{ID: id, Ref: r.Ref, Remote: r.Remote, Earlier: id != r.Old, IsCommit: d.oldCommits[id]})
		}
	}
	wrapper, err := keep.Save(ctx, g.Repo, tips, g.keepsWhen())
	if err == nil {
		err = g.archiveSpared(ctx, d)
	}
	if err != nil {
		return err
	}
	for i := range records {
		records[i].Wrapper = wrapper
	}
	g.expectOutcomes(ctx, len(records))
	if err := audit.Append(ctx, g.state(), records...); err != nil {
		return err
	}
	kept.add(keys)
	return nil
}

func (g Gate) reversible() bool { return g.Unproven != KeepBriefly && g.WorkTree == "" }

// keepsWhen says when refs can be written: on reftable, none can while a transaction is prepared.
func (g Gate) keepsWhen() keep.When {
	if g.Surface == audit.Transaction && g.Repo.Reftable() {
		return keep.AfterTransaction
	}
	return keep.Now
}

func (g Gate) recordRefusal(ctx context.Context, d Decision) error {
	verdicts, why := d.Destructive(), reason.For(d.Side, d.Cause)
	records := make([]audit.Record, len(verdicts))
	for i, v := range verdicts {
		records[i] = g.newRecord(v.Update)
		records[i].Reason = "another change of the same operation was refused"
		if !v.Allowed() {
			records[i].Reason = text.Escape(why(v))
		}
	}
	return audit.Append(ctx, g.state(), records...)
}

// RecordFree records a change that a command has made, and that dropped nothing.
func (g Gate) RecordFree(ctx context.Context, u proof.Update) error {
	record := g.newRecord(u)
	record.Allowed = true
	record.Reversible = g.reversible()
	record.Proof = new(proof.Free)
	return audit.Append(ctx, g.state(), record)
}

func (g Gate) state() state.Dir { return state.In(g.Repo.CommonDir) }

func (g Gate) newRecord(u proof.Update) audit.Record {
	return audit.Record{
		Operator: g.Operator, Surface: g.Surface, Remote: g.Remote.String(), WorkTree: text.Escape(g.WorkTree),
		Ref: g.fullName(u), Old: u.Old, New: u.New,
	}
}

func (g Gate) key(u proof.Update) []byte { return keyOf(g.fullName(u), u.Old) }

func (g Gate) fullName(u proof.Update) proof.RefName { return proof.RefName(g.Namespace) + u.Ref }
