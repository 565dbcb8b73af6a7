package receive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/hook"
	"guard.example/guard/internal/identity"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/lease"
	"guard.example/guard/internal/pusher"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

func parseLine(line string) (proof.Update, bool, error) {
	old, new, ref, err := input.Fields(line)
	if err != nil {
		return proof.Update{}, false, err
	}
	u, err := input.Update(old, new, ref)
	return u, true, err
}

func preReceive(ctx context.Context, call hook.Call) error {
	claimed, err := input.Read(call.In, parseLine)
	if err != nil {
		return err
	}
	namespace := call.Git.Env.Namespace()
	store := lease.Store{Dir: state.In(call.Git.CommonDirOfHook()), Namespace: namespace}
	if leased := lease.ParseNotices(claimed); leased != nil {
		// The push is declined, so that no other hook takes it for a change.
		return cmp.Or[error](store.Note(leased), &explain.Refusal{Lines: []string{"lease noted"}})
	}
	precheck := &gate.Precheck{}
	if len(claimed) != 1 || !store.Has(claimed[0]) { // Only a rewrite is announced.
		precheck = gate.NewPrecheck(ctx, call.Git, proof.Server, claimed)
		precheck.Start()
	}
	updates, err := resolve(ctx, call.Git, namespace, claimed)
	if err == nil {
		if asked, err := answer(ctx, call, updates); asked {
			return err
		}
		err = call.AnswerProbe(updates)
	}
	mismatch, isMismatch := errors.AsType[*gate.Mismatch](err)
	ordinary := precheck.Ordinary(ctx, updates)
	if err != nil && !isMismatch {
		return err
	}
	pushers := pusher.Open(call.Git, namespace)
	if ordinary && !isMismatch {
		_ = pushers.Note(ctx, updates) // What is not noted is nobody's.
		return nil                     // Nearly every push ends here.
	}

	g, err := call.Open(ctx, call.Git.FindCaller(call.Parent), nil)
	if err != nil {
		return err
	}
	defer g.Close()
	g.Namespace = namespace
	if isMismatch {
		return g.Refuse(ctx, claimed, mismatch)
	}
	found, err := leases(call.Git.Env, store, claimed, updates)
	if err != nil {
		return g.Refuse(ctx, updates, err)
	}
	d, err := g.Run(ctx, gate.Request{
		Place: proof.Server, Updates: updates, Claimed: claimed, Precheck: precheck,
		Leases: found, Owners: pushers.Owners(), Forge: identity.OnForge(call.Git.Env).StartedPush(),
	})
	if err == nil {
		_ = pushers.Note(ctx, updates)
		call.Say(explain.Allowed(d))
	}
	return err
}

// resolve returns the updates as git would carry them out: on the refs that symbolic refs lead to.
// An old value is only the client's claim, and git does not check that of every deletion.
func resolve(ctx context.Context, g git.Git, namespace string, claimed []proof.Update) ([]proof.Update, error) {
	names := make([]proof.RefName, len(claimed))
	for i, u := range claimed {
		names[i] = proof.RefName(namespace) + u.Ref
	}
	refs, err := currentRefs(ctx, g, names, claimed)
	if err != nil {
		return nil, err
	}
	updates := slices.Clone(claimed)
	for i, u := range claimed {
		ref := refs[names[i]]
		if ref.Name != "" && ref.Name != names[i] {
			u.Old = ref.ID
			other := strings.TrimPrefix(string(ref.Name), namespace)
			return nil, &gate.Mismatch{Update: u, Problem: "a file system may take it for " + other}
		}
		if ref.Target != "" {
			inside, found := strings.CutPrefix(string(ref.Target), namespace)
			if !found {
				return nil, &gate.Mismatch{Update: u, Problem: "it leads out of its namespace"}
			}
			updates[i].Ref = proof.RefName(inside)
		}
		// The forge's own refs move while its pushes are under way.
		if kind := updates[i].Ref.Kind(); ref.ID != u.Old && kind != proof.Pull && kind != proof.Review {
			updates[i].Old = ref.ID
			problem := fmt.Sprintf("it is %s, and the push expects it %s; fetch and try again", at(ref.ID), at(u.Old))
			return nil, &gate.Mismatch{Update: updates[i], Problem: problem}
		}
	}
	return updates, nil
}

// currentRefs returns what git may find under each name. Where the file system ignores case, that can be a ref of another
// spelling. git sends the deletion of a ref that it was not shown unchecked, and such a deletion is of no use anywhere else.
func currentRefs(ctx context.Context, g git.Git, names []proof.RefName, claimed []proof.Update) (map[proof.RefName]proof.Ref, error) {
	if len(names) == 1 && g.PlainlyHolds(names[0], claimed[0].Old) {
		return git.ByName([]proof.Ref{{Name: names[0], ID: claimed[0].Old}}), nil
	}
	mayHide := g.PacksIgnoringCase()
	if !mayHide && !slices.ContainsFunc(claimed, gate.DeletesUnlisted) {
		return g.Resolve(ctx, names...)
	}
	all, err := g.Refs(ctx)
	if err != nil {
		return nil, err
	}
	refs, spellings := git.ByName(all), git.ByFoldedName(all)
	var unlisted []proof.RefName
	for i, name := range names {
		_, listed := refs[name]
		switch others := spellings[git.Fold(name)]; {
		case listed:
		case len(others) > 0 && (mayHide || gate.DeletesUnlisted(claimed[i])):
			refs[name] = others[0]
		case gate.DeletesUnlisted(claimed[i]):
			unlisted = append(unlisted, name)
		}
	}
	// Some file systems also take an accented letter and its decomposed form for the same.
	found, err := g.Lookup(ctx, unlisted...)
	for name, id := range found {
		refs[name] = proof.Ref{Name: name, ID: id}
	}
	return refs, err
}

func at(id proof.ID) string {
	if id == "" {
		return "absent"
	}
	return "at " + id.Short()
}
