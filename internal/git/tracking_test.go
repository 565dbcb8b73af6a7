package git

import (
	"maps"
	"testing"

	"guard.example/guard/proof"
)

func TestTrackingCopiesFollowTheRefspecs(t *testing.T) {
	var config Config
	for _, refspec := range []string{
		"+refs/heads/*:refs/remotes/origin/*", "^refs/heads/wip/*", "+refs/pull/*/head:remotes/origin/pr/*",
		"main:refs/remotes/trunk", "refs/heads/*:refs/heads/*", "refs/tags/v1",
	} {
		config = append(config, Setting{Key: "remote.origin.fetch", Value: refspec})
	}
	var listed []proof.Ref
	for _, name := range []proof.RefName{"HEAD", "refs/heads/main", "refs/heads/wip/a", "refs/pull/7/head", "refs/pull/7/merge", "refs/tags/v1"} {
		listed = append(listed, proof.Ref{Name: name})
	}
	want := map[proof.RefName]proof.Ref{"refs/remotes/origin/main": listed[1], "refs/remotes/trunk": listed[1], "refs/remotes/origin/pr/7": listed[3]}
	if got := config.TrackingCopies("origin", listed); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
