package soak

import (
	"fmt"
	"path"

	"guard.example/guard/testrepos/oracle"
)

// storyHabits bring a whole history at once, and put it before one of the hooks. Such a history often hangs on one
// condition of "landed", which step by step would take thousands of steps.
var storyHabits = [][]step{
	{turn.importStory, onStory(turn.deleteLocal)},
	{turn.importStory, onStory(turn.deleteLocal)},
	{turn.fetch, turn.importStory, onStory(turn.push), onMain(turn.push), onStory(turn.deleteRemote)},
	{turn.importStory, onStory(turn.push), onStory(turn.resetToMain), onStory(turn.pushUnleased)},
}

// onStory takes a step on the branch of the latest story.
func onStory(s step) step {
	return func(t turn) error {
		t.branch = fmt.Sprint(heads, "story-", t.stories)
		return s(t)
	}
}

// importStory makes a new branch and the clone's main those of a story that starts where the server's main was.
func (t turn) importStory() error {
	s := t.author.Story(t.refs[tracking+"main"].commit, t.stories)
	t.stories++
	oracle.Import(t.Repo, s.Main, s.Topic)
	t.branch, t.head, t.stale = trunk, trunk, false
	t.moved(s.Main)
	if err := t.git("switch", "-qf", "-C", "main", s.Main.ID); err != nil {
		return err
	}
	return onStory(func(t turn) error {
		t.moved(s.Topic)
		return t.git("branch", path.Base(t.branch), s.Topic.ID)
	})(t)
}

func (t turn) resetToMain() error { return t.startAt(t.refs[trunk].commit) }

// pushUnleased leaves the server nothing to go by but what the new tip carries.
func (t turn) pushUnleased() error {
	return t.send(serverAlone, update{ref: t.branch, old: t.remote[t.branch], new: t.refs[t.branch]})
}
