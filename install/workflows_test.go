package install

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard.example/guard/internal/text"
	"guard.example/guard/testrepos"
)

func TestTheManualsWorkflowsPassActionlint(t *testing.T) {
	t.Parallel()
	actionlint := testrepos.Need(t, "actionlint")
	workflows, err := filepath.Glob(filepath.Join(testrepos.Checkout(), "docs", "workflows", "*.yml"))
	if err != nil || len(workflows) == 0 {
		t.Fatalf("found no workflows: %v", err)
	}
	testrepos.New(t).At(".").Exits(0, actionlint, workflows...)
}

// TestTheGiteaWorkflowRunsAsPrinted runs it on act, which is what Gitea's runner is built on.
func TestTheGiteaWorkflowRunsAsPrinted(t *testing.T) {
	t.Parallel()
	testrepos.AnyGit(t)
	act := testrepos.Need(t, "act")
	testrepos.Need(t, "curl")
	testrepos.Need(t, "gitea")
	if !testrepos.OnLoopbackAlone(t) { // act looks for a route to the internet whenever it starts.
		return
	}
	v := visitOf(t, testrepos.NewGitea(t))
	v.Create("app")
	server, err := url.Parse(v.forge.HTTP("app"))
	v.Must(err)
	token := strings.TrimSpace(v.forge.Run("admin", "user", "generate-access-token", "--username", testrepos.GiteaAdmin,
		"--token-name", "workflow", "--scopes", "write:repository", "--raw"))

	dist := v.At("dist").With("from=" + testrepos.Binaries())
	sum := dist.Sh(`mkdir -p guard_v1/bin; cp "$from/guard" guard_v1/bin; tar -c guard_v1 | gzip -1 >guard.tar.gz; sha256sum guard.tar.gz | cut -d ' ' -f 1`)
	downloads := httptest.NewServer(http.FileServer(http.Dir(dist.Dir)))
	defer downloads.Close()

	// The tests' own guard is not on this PATH.
	runner := v.At("runner").With("PATH="+os.Getenv("PATH"), "ACT_DISABLE_VERSION_CHECK=1")
	runner.Sh(`git config --global credential.helper "!touch $PWD/asked; :"`)
	// act may drop the end of what a step prints, so each step writes to a file.
	runner.Write("redirect", "unset BASH_ENV; exec >>"+text.Quote(runner.Path("printed"))+" 2>&1\n")
	run := func(status int, sum string) string {
		t.Helper()
		runner.Write("printed", "")
		runner.Exits(status, act, "schedule", "--workflows", filepath.Join(testrepos.Checkout(), "docs/workflows/gitea.yml"),
			"--platform", "ubuntu-24.04=-self-hosted", "--container-daemon-socket", "-", "--no-cache-server",
			"--env", "BASH_ENV="+runner.Path("redirect"),
			"--env", "GITHUB_SERVER_URL=http://"+server.Host, "--env", "GITHUB_REPOSITORY=alice/app",
			"--var", "GUARD_ARCHIVE="+downloads.URL+"/guard.tar.gz", "--var", "GUARD_SHA256="+sum,
			"--secret", "GUARD_PUSH_TOKEN="+token, "--secret", "GITHUB_TOKEN=unused")
		return runner.Read("printed")
	}
	contains(t, run(1, sum), `failures="1"`, "guard does not answer on the server")
	v.admin(0, "install")
	contains(t, run(0, sum), `tests="1" failures="0"`)
	contains(t, run(1, strings.Repeat("0", len(sum))), "guard.tar.gz: FAILED")
	runner.Exits(1, "test", "-e", "asked") // The runner's own credential helper would be given the token to store.
}
