package soak

import "slices"

var topics = []string{"ash", "birch", "cedar", "elm"}

// habits are steps that one developer takes in a row. Single steps alone would seldom get a branch merged and deleted.
var habits = slices.Concat(basicHabits, copyHabits, requestHabits, leaseHabits, ownHabits)

var basicHabits = [][]step{
	{turn.commit},
	{turn.amend},
	{turn.reset},
	{turn.rename},
	{turn.fetch},
	{turn.push},
	{turn.deleteLocal},
	{turn.deleteRemote},
	{turn.start, turn.commit, turn.push},
	{turn.start, turn.commit, turn.commit, turn.push},
	{turn.commit, turn.push},
	{turn.amend, turn.push},
	{turn.reset, turn.push},
	{turn.fetch, turn.adopt, turn.amend, turn.push},
	{turn.fetch, turn.adopt, turn.rebase, turn.push},
	{turn.fetch, turn.rebase, turn.push},
	{turn.fetch, onMain(turn.adopt), turn.squash, onMain(turn.push), turn.deleteRemote, turn.fetch, turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.adopt, turn.squash, onMain(turn.push), turn.deleteRemote, turn.fetch, turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.adopt, turn.squash, onMain(turn.push), turn.commit, turn.deleteRemote, onMain(turn.commit), turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.adopt, turn.cherryPick, onMain(turn.push), turn.deleteRemote, turn.fetch, turn.deleteLocal},
	{turn.fetch, turn.rebase, turn.push, turn.fastForward, onMain(turn.push), turn.deleteRemote},
	{onMain(turn.commit), onMain(turn.rebase), onMain(turn.push)},
	{onMain(turn.amend), onMain(turn.push)},
	{turn.fetch, onMain(turn.archive), onMain(turn.amend), onMain(turn.push)},
	{turn.fetch, turn.archive, turn.deleteRemotePair, turn.deleteRemote},
	{turn.commit, turn.copy, turn.deleteLocalPair},
	{turn.commit, turn.revert, turn.push},
	{turn.fetch, turn.mergeMain, turn.commit, turn.push},
	{turn.fetch, turn.mergeAny, turn.push},
	{turn.fetch, onMain(turn.adopt), onMain(turn.revert), onMain(turn.push), turn.deleteRemote},
	{turn.fetch, onMain(turn.adopt), turn.mergeIntoMain, onMain(turn.push), turn.commit, turn.deleteRemote},
	{turn.fetch, onMain(turn.adopt), turn.start, turn.commit, onMain(turn.commit), turn.mergeMain, turn.commit, turn.squash, turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.commit, turn.cherryPick, turn.revert, turn.commit, turn.squash, turn.deleteLocal},
	{turn.fetch, onMain(turn.adopt), turn.adopt, turn.squashPart, onMain(turn.push), turn.deleteRemote},
	{turn.tag, turn.pushTag},
	{turn.commit, turn.tag, turn.pushTag},
	{turn.deleteAnyLocal, turn.deleteAnyRemote},
	{turn.deleteAnyLocal, turn.deleteAnyRemote, turn.deleteOnServer},
	{turn.collect, turn.collectOnServer, turn.restore},
}

// copyHabits make backups and stacks, and squash one branch into another.
var copyHabits = [][]step{
	{turn.start, turn.commit, turn.copy, turn.landOther, turn.fetch, turn.rebase, onOther(turn.deleteLocal)},
	{turn.start, turn.commit, turn.commit, turn.copy, turn.landOther, turn.fetch, turn.rebase, turn.meddle, onOther(turn.deleteLocal)},
	{turn.commit, turn.copy, turn.reword, turn.deleteLocalBoth},
	{turn.start, turn.commit, turn.copy, onOther(turn.push), turn.reword, turn.push, turn.deleteRemoteBoth, onOther(turn.deleteRemote)},
	{turn.commit, turn.copy, onOther(turn.commit), onOther(turn.commit), onOther(turn.squashIntoOther), onOther(turn.meddle), onOther(turn.deleteLocal)},
	{turn.commit, turn.push, onOther(turn.commit), turn.squashIntoOther, onOther(turn.push), turn.deleteRemote, turn.deleteLocal},
	{turn.fetch, turn.adopt, turn.archive, turn.reword, turn.push, turn.deleteRemoteArchive},
}

var requestHabits = [][]step{
	{turn.catchUp, turn.commit, turn.push, turn.openRequest, turn.suggest, turn.squashRequest, turn.deleteOnWeb, turn.fetch, turn.deleteLocal, turn.clear},
	{turn.catchUp, turn.commit, turn.push, turn.openRequest, turn.squashRequest, turn.meddle, turn.push, turn.deleteRemote, turn.fetch, turn.deleteLocal},
	{turn.catchUp, turn.commit, turn.copy, turn.commit, turn.push, turn.openRequest, turn.squashRequest, turn.deleteOnWeb, turn.fetch, onOther(turn.deleteLocal), turn.clear},
	{turn.openRequest, turn.closeRequest, turn.deleteRemoteBoth, turn.deleteRemote, turn.deleteOnWeb},
	{turn.openRequest, turn.review, turn.deleteLocal},
	{turn.review, turn.meddle, turn.deleteLocal},
	{turn.review, turn.rename, turn.deleteAnyLocal},
	{turn.clear, turn.clearRemote, turn.clearArchives},
}

var leaseHabits = [][]step{
	{turn.catchUp, turn.commit, turn.push, turn.openRequest, turn.landOther, turn.updateBranch, turn.amend, turn.fetch, turn.rebase, turn.push},
	{turn.catchUp, turn.commit, turn.push, turn.openRequest, turn.landOther, turn.updateBranch, turn.meddle, turn.push},
	{turn.openRequest, turn.suggest, turn.fetch, turn.pullRebase, turn.meddle, turn.push},
	{turn.catchUp, turn.commit, turn.push, byColleague(turn.fetch), byColleague(turn.adopt), byColleague(turn.commit), byColleague(turn.push), turn.commit, turn.fetch, turn.pullRebase, turn.undo, turn.push},
	{turn.catchUp, turn.commit, turn.push, byColleague(turn.fetch), byColleague(turn.adopt), byColleague(turn.amend), byColleague(turn.push), turn.fetch, turn.adopt, turn.undo, turn.push},
	{turn.catchUp, turn.commit, turn.commit, turn.push, byColleague(turn.fetch), byColleague(turn.adopt), byColleague(turn.meddle), byColleague(turn.push)},
	{turn.landOther, turn.fetch, turn.adopt, turn.rebase, turn.push, turn.reset, turn.push},
	{turn.fetch, turn.adopt, turn.commit, turn.fold, turn.push},
	{turn.commit, turn.push, turn.amend, turn.deploy},
	{onLaptop(turn.fetch), onLaptop(turn.catchUp), onLaptop(turn.commit), onLaptop(turn.push), atDesk(turn.fetch), atDesk(turn.commit), atDesk(turn.push)},
	{atDesk(turn.fetch), atDesk(turn.catchUp), atDesk(turn.commit), atDesk(turn.push), onLaptop(turn.fetch), onLaptop(turn.start), onLaptop(turn.push)},
}

func (t turn) on(branch string) turn {
	t.branch = branch
	return t
}

func onMain(s step) step { return func(t turn) error { return s(t.on(trunk)) } }

// onOther takes a step with the two branches swapped.
func onOther(s step) step {
	return func(t turn) error {
		t.branch, t.other = t.other, t.branch
		return s(t)
	}
}

func byColleague(s step) step {
	return func(t turn) error {
		t.clone = t.colleague
		return s(t)
	}
}

// atDesk and onLaptop are the two clones of one author. Only "seen" keeps one from dropping what the other has pushed.
func atDesk(s step) step   { return inCloneAt(0, s) }
func onLaptop(s step) step { return inCloneAt(1, s) }

func inCloneAt(i int, s step) step {
	return func(t turn) error {
		t.clone = t.clones[i]
		return s(t)
	}
}

// meddle makes one of the small changes that decide whether a proof still holds.
func (t turn) meddle() error {
	return pick(t.model, turn.commit, turn.amend, turn.amend, turn.reset, turn.fold, turn.undo)(t)
}

func (t turn) updateBranch() error { return pick(t.model, turn.updateByMerge, turn.updateByRebase)(t) }
