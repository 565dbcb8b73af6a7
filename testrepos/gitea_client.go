package testrepos

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"testing"

	"code.gitea.io/sdk/gitea"

	"guard.example/guard/internal/text"
)

// Visit is one test's use of a Gitea that several may share: a world for its clones, and the admin's access.
type Visit struct {
	*World
	API   *gitea.Client
	forge *Gitea
}

// Visit returns a new world from which git and the API reach Gitea as its admin.
func (g *Gitea) Visit(t testing.TB) *Visit {
	t.Helper()
	api, err := gitea.NewClient("http://"+g.httpAddr, gitea.SetToken(g.token))
	if err != nil {
		t.Fatal(err)
	}
	w := withDefaultFormats(New(t))
	w.Env = w.Env.With("GIT_TERMINAL_PROMPT=0", "GIT_SSH_COMMAND=ssh -F /dev/null -o BatchMode=yes -o IdentitiesOnly=yes -o LogLevel=ERROR"+
		" -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -i "+text.Quote(g.Work.Path("../client-key")))
	return &Visit{World: w, API: api, forge: g}
}

func (g *Gitea) registerKey() {
	v := g.Visit(g.Work.T)
	v.Must(Err(v.API.CreatePublicKey(gitea.CreateKeyOption{Title: "tests", Key: g.Work.Read("key.pub")})))
}

// HTTP returns the URL of one of the admin's repositories, credentials included.
func (g *Gitea) HTTP(name string) string {
	return fmt.Sprintf("http://%s:%s@%s/%[1]s/%[4]s.git", GiteaAdmin, g.token, g.httpAddr, name)
}

// SSH returns the URL of one of the admin's repositories.
func (g *Gitea) SSH(name string) string {
	return fmt.Sprintf("ssh://git@%s/%s/%s.git", g.sshAddr, GiteaAdmin, name)
}

// Err keeps only the error of a call to the API. A call that returns a bool needs [Visit.Insist] instead.
func Err[T comparable](_ T, _ *gitea.Response, err error) error { return err }

// Must fails the test if there is an error.
func (v *Visit) Must(err error) {
	v.T.Helper()
	if err != nil {
		v.T.Fatal(err)
	}
}

// Insist repeats a call that the API declines until Gitea has taken note of a push, which is no error to the SDK.
func (v *Visit) Insist(what string, call func() (bool, *gitea.Response, error)) {
	v.T.Helper()
	Eventually(v.T, "Gitea to "+what, func() bool {
		done, _, err := call()
		v.Must(err)
		return done
	})
}

// DeleteBranch deletes a branch of one of the admin's repositories through the API.
func (v *Visit) DeleteBranch(repo, branch string) {
	v.T.Helper()
	v.Insist("delete "+branch, func() (bool, *gitea.Response, error) { return v.API.DeleteRepoBranch(GiteaAdmin, repo, branch) })
}

// Post calls a part of the API that the SDK lacks, which must answer with the given status.
func (v *Visit) Post(status int, path string) {
	v.T.Helper()
	v.request(status, http.MethodPost, "/api/v1"+path)
}

// Page returns a page of the web UI.
func (v *Visit) Page(path string) string {
	v.T.Helper()
	return v.request(http.StatusOK, http.MethodGet, path)
}

func (v *Visit) request(status int, method, path string) string {
	v.T.Helper()
	request, err := http.NewRequest(method, "http://"+v.forge.httpAddr+path, nil)
	v.Must(err)
	request.SetBasicAuth(GiteaAdmin, v.forge.token)
	response, err := http.DefaultClient.Do(request)
	v.Must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		v.T.Fatalf("%s %s: %s, %v\n%s", method, path, response.Status, err, body)
	}
	return string(body)
}

// Create makes a repository of the admin's, with a README on main, and returns a clone of it over HTTP.
func (v *Visit) Create(name string) *Repo {
	v.T.Helper()
	v.Must(Err(v.API.CreateRepo(gitea.CreateRepoOption{Name: name, AutoInit: true, Readme: "Default", DefaultBranch: "main"})))
	return v.CloneURL(v.forge.HTTP(name), name)
}

// CloneURL returns a clone of a repository on Gitea.
func (v *Visit) CloneURL(url, name string) *Repo {
	v.T.Helper()
	r := v.At(name)
	r.Git("clone", "-q", url, ".")
	return r
}

// Shell returns an admin's shell in a directory under Gitea's root, such as alice/app.git.
func (v *Visit) Shell(directory string) *Repo {
	return &Repo{T: v.T, Dir: filepath.Join(v.forge.Root, directory), Env: v.Env}
}
