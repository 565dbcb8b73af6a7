package pusher

import (
	"maps"
	"slices"

	"guard.example/guard/proof"
)

// refKey is a hash of a ref's name, which may be long and need not be UTF-8. It is empty for a ref that is no
// branch, tag or archive, whose values are not followed.
type refKey string

// push is an update that pre-receive let through. Old is what the ref then really held.
type push struct {
	Time int64    `json:"time"`
	By   account  `json:"by"`
	Ref  refKey   `json:"ref,omitempty"`
	Old  proof.ID `json:"old,omitempty"`
	New  proof.ID `json:"new,omitempty"`
	// Quarantine is the name of the directory that held the push's objects, if it had any.
	Quarantine string `json:"quarantine,omitempty"`
	// Declined makes this the retraction of an earlier note that is otherwise the same.
	Declined bool `json:"declined,omitempty"`
}

// move is a push, or a change that no push explains, with what the ref's later values tell of it.
type move struct {
	push
	// happened says that this account, and no other, took the ref from Old to New.
	happened bool
	// open says that the ref is still at Old, so the push may be under way.
	open bool
}

// chain checks the pushes against the values that their refs were seen to have: before them, at each of them, and now.
// A change that no push explains is nobody's, and is put as early as it can have been made.
func chain(before map[refKey]proof.ID, pushes []push, now map[refKey]proof.ID) []move {
	moves := make([]move, len(pushes))
	// unexplained holds the changes to put before each position.
	unexplained := map[int][]move{}
	values := map[refKey]proof.ID{}
	maps.Copy(values, before)
	// tried holds the positions of the pushes that started from each ref's latest value.
	tried := map[refKey][]int{}
	see := func(ref refKey, value proof.ID) {
		if values[ref] == value {
			return
		}
		if !credit(moves, tried[ref], value) {
			position := 0
			if len(tried[ref]) > 0 {
				position = slices.Max(tried[ref]) + 1
			}
			unexplained[position] = append(unexplained[position], move{push: push{Ref: ref, Old: values[ref], New: value}, happened: true})
		}
		values[ref], tried[ref] = value, nil
	}
	for i, p := range pushes {
		moves[i].push = p
		if p.Ref != "" {
			see(p.Ref, p.Old)
			values[p.Ref], tried[p.Ref] = p.Old, append(tried[p.Ref], i)
		}
	}
	for _, ref := range slices.Concat(slices.Collect(maps.Keys(values)), slices.Collect(maps.Keys(now))) {
		see(ref, now[ref])
		for _, i := range tried[ref] {
			moves[i].open = true
		}
	}
	all := unexplained[0]
	for i, m := range moves {
		all = append(append(all, m), unexplained[i+1]...)
	}
	return all
}

// credit reports whether one of the tried pushes leads to the value. If two accounts sent it, either may have failed.
func credit(moves []move, tried []int, value proof.ID) bool {
	leading := slices.DeleteFunc(slices.Clone(tried), func(i int) bool { return moves[i].New != value })
	for _, i := range leading {
		moves[i].happened = !slices.ContainsFunc(leading, func(other int) bool { return moves[other].By.ID != moves[i].By.ID })
	}
	return len(leading) > 0
}
