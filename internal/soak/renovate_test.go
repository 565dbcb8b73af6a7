package soak

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"code.gitea.io/sdk/gitea"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

var renovateProgram = flag.String("renovate", "", "the path of Renovate, to run it on a guarded Gitea")

// Nothing in these settings is for guard. They keep Renovate from asking any host but Gitea and the registry.
const renovateConfig = `{
	"platform": "gitea", "endpoint": %q, "token": %q, "repositories": ["alice/app"], "gitAuthor": "Bot <bot@example.com>",
	"onboarding": false, "requireConfig": "optional", "enabledManagers": ["npm"], "npmrc": "registry=%s",
	"rebaseWhen": "behind-base-branch", "prHourlyLimit": 0,
	"useCloudMetadataServices": false, "fetchChangeLogs": "off", "osvVulnerabilityAlerts": false, "githubTokenWarn": false,
	"skipArtifactsUpdate": true, "internalHostAccess": "allow"
}`

const botBranch = "renovate/widget-1.x"

// bot is Renovate, with an account of its own on a guarded Gitea, and a registry that has one package.
type bot struct {
	*testrepos.Visit
	home, server *testrepos.Repo
	// latest is the minor version of the package's last release.
	latest atomic.Int32
}

func TestRenovate(t *testing.T) {
	if *renovateProgram == "" {
		t.Skip("make renovate runs this")
	}
	b, dev := newBot(t)

	b.release()
	b.run()
	b.wants(dev, "1.1.0")
	b.wantsRequest(1, gitea.StateOpen)

	b.release()
	b.run()
	b.wants(dev, "1.2.0")
	b.wantsProofs(proof.Own)

	dev.Sh(`add notes.txt ahead; git push -q`)
	b.run()
	b.wants(dev, "1.2.0")
	b.wantsProofs(proof.Own, proof.Carried)

	// The project no longer needs the package, so the branch has landed nowhere.
	dev.Sh(`drop package.json; add package.json '{"dependencies": {}}'; git push -q`)
	b.run()
	b.wantsRequest(1, gitea.StateClosed)
	b.wantsProofs(proof.Own, proof.Carried, proof.Retained)
	if tip := b.server.Tip(botBranch); tip != "" {
		t.Fatalf("the branch outlived its request, at %s", tip)
	}

	dev.Sh(`git checkout -q HEAD~2 package.json; save 'use the widget again'; git push -q`)
	b.release()
	b.run()
	b.wants(dev, "1.3.0")
	b.wantsRequest(2, gitea.StateOpen)
	dev.Sh(`on ` + botBranch + `; add fix.txt 'for 1.3'; git push -q`)
	// Renovate leaves a branch alone once somebody has added to it, unless it is asked to rebase.
	b.Must(testrepos.Err(b.API.EditPullRequest(testrepos.GiteaAdmin, "app", 2, gitea.EditPullRequestOption{Title: "rebase!"})))
	b.release()
	if said := b.run(); !strings.Contains(said, "this would drop work that came from alice") || b.server.Tip(botBranch) != dev.Tip("HEAD") {
		t.Fatalf("want a refusal that leaves the branch alone:\n%s", said)
	}
}

func newBot(t *testing.T) (_ *bot, dev *testrepos.Repo) {
	forge := testrepos.NewGitea(t)
	b := &bot{Visit: forge.Visit(t)}
	b.At("admin").Guard("install", "--forge", forge.AppINI)
	dev, b.server = b.Create("app"), b.Shell("alice/app.git").With("GIT_DIR=.")
	dev.Sh(`add package.json '{"dependencies": {"widget": "1.0.0"}}'; git push -q`)

	forge.Run("admin", "user", "create", "--username", "bot", "--email", "bot@example.com", "--random-password", "--must-change-password=false")
	token := strings.Fields(forge.Run("admin", "user", "generate-access-token", "--username", "bot", "--scopes", "all", "--raw"))
	_, err := b.API.AddCollaborator(testrepos.GiteaAdmin, "app", "bot", gitea.AddCollaboratorOption{Permission: new(gitea.AccessModeWrite)})
	b.Must(err)
	address, err := url.Parse(forge.HTTP("app"))
	b.Must(err)

	registry := httptest.NewServer(http.HandlerFunc(b.serveWidget))
	t.Cleanup(registry.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("Renovate tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	b.home = b.At("bot").With("HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL, "NO_PROXY=127.0.0.1",
		"RENOVATE_CONFIG_FILE=config.json", "RENOVATE_X_IGNORE_RE2=true", "LOG_LEVEL=debug")
	b.home.Write("config.json", fmt.Sprintf(renovateConfig, "http://"+address.Host, token[len(token)-1], registry.URL))
	return b, dev
}

func (b *bot) release() { b.latest.Add(1) }

func (b *bot) serveWidget(w http.ResponseWriter, _ *http.Request) {
	var versions []string
	for minor := range b.latest.Load() + 1 {
		versions = append(versions, fmt.Sprintf(`"1.%d.0": {}`, minor))
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"name": "widget", "dist-tags": {"latest": "1.%d.0"}, "versions": {%s}}`, b.latest.Load(), strings.Join(versions, ","))
}

// run gives Renovate an empty cache, so that it sees the last release.
func (b *bot) run() string {
	said := b.home.With("RENOVATE_BASE_DIR=" + b.T.TempDir()).Try(*renovateProgram).Output()
	b.T.Cleanup(func() {
		if b.T.Failed() {
			b.T.Log(said)
		}
	})
	return said
}

// wants checks that the bot's branch is on top of main, and asks for the version.
func (b *bot) wants(dev *testrepos.Repo, version string) {
	b.T.Helper()
	dev.Sh(fmt.Sprintf(`git fetch -q; git merge-base --is-ancestor main origin/%s; git grep -qF %s origin/%[1]s package.json`, botBranch, version))
}

// wantsRequest checks a request's state.
func (b *bot) wantsRequest(index int64, state gitea.StateType) {
	b.T.Helper()
	request, _, err := b.API.GetPullRequest(testrepos.GiteaAdmin, "app", index)
	if b.Must(err); request.State != state || request.Poster.UserName != "bot" {
		b.T.Fatalf("request %d is %s, by %s", index, request.State, request.Poster.UserName)
	}
}

// wantsProofs checks the verdicts on the bot's branch so far, the oldest first.
func (b *bot) wantsProofs(want ...proof.Proof) {
	b.T.Helper()
	var proofs []proof.Proof
	for _, record := range slices.Backward(b.server.Records(proof.Branch.Ref(botBranch))) {
		if !record.Allowed {
			b.T.Fatalf("the bot was refused: %+v", record)
		}
		proofs = append(proofs, *record.Proof)
	}
	if !slices.Equal(proofs, want) {
		b.T.Fatalf("the proofs were %s, want %s", proofs, want)
	}
}
