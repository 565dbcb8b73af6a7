package git_test

import (
	"testing"

	"guard.example/guard/testrepos"
)

func TestTheAddressInTheConfigIsTheOneThatGitWouldCommitWith(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	for _, address := range []string{
		"dev@example.com", "o'dev+x@example.com", "dév@example.com", "<dev@example.com>", " dev@example.com\r", "dev@example.com.",
		`"dev@example.com"`, "“dev@example.com”", "dev@example.com;", "Dev <dev@example.com>", "a\nb@example.com", "",
	} {
		for _, setter := range []*testrepos.Repo{
			r.With("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=user.email", "GIT_CONFIG_VALUE_0="+address),
			r.With("GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=committer.email", "GIT_CONFIG_VALUE_0="+address),
			r.With("GIT_COMMITTER_EMAIL=" + address),
		} {
			repo := setter.Open()
			want, wantErr := repo.Address(t.Context(), nil)
			if got, err := repo.Address(t.Context(), repo.Config); got != want || err != nil || wantErr != nil {
				t.Errorf("%q: got %q, %v; want %q, %v", address, got, err, want, wantErr)
			}
		}
	}
}
