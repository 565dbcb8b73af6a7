package testrepos

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Gitea is a real Gitea on loopback, with SQLite and its own SSH server. It uses the git under test.
// When the tests run as root it runs as nobody, so that root meets a forge that is somebody else's.
type Gitea struct {
	// Work is Gitea's work path, with the environment of an admin's shell.
	Work *Repo
	// AppINI is its config file, and Root the directory of its repositories.
	AppINI, Root string

	binary            string
	account           *syscall.Credential
	httpAddr, sshAddr string
	token             string
	stop              func()
}

// GiteaAdmin is the one user of a new Gitea.
const GiteaAdmin = "alice"

const (
	appINIPath = "custom/conf/app.ini"
	giteaLog   = "../gitea.log"
)

const appINI = `WORK_PATH = %[1]s
RUN_USER = %[2]s
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[3]s
ROOT_URL = http://127.0.0.1:%[3]s/
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = %[4]s
SSH_SERVER_HOST_KEYS = %[1]s/key
OFFLINE_MODE = true
GRACEFUL_HAMMER_TIME = 1s
[git]
PATH = %[5]s
[migrations]
ALLOW_LOCALNETWORKS = true
ALLOWED_DOMAINS = 127.0.0.1
[cron.update_checker]
ENABLED = false
[cron.git_gc_repos]
ARGS = --prune=now
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = error
`

// NewGitea starts a Gitea that is stopped when the test ends.
func NewGitea(t testing.TB) *Gitea {
	t.Helper()
	if testing.Short() && os.Getenv("GIT_DEFAULT_HASH")+os.Getenv("GIT_DEFAULT_REF_FORMAT") != "" {
		t.Skip("Gitea always gets git's default formats, so this would repeat the run on those")
	}
	g := &Gitea{binary: Need(t, "gitea"), httpAddr: freeAddress(t), sshAddr: freeAddress(t), stop: func() {}}
	Need(t, "ssh")
	g.Work = withDefaultFormats(New(t)).At("gitea")
	g.AppINI, g.Root = g.Work.Path(appINIPath), g.Work.Path("data/gitea-repositories")
	g.Work.Write(appINIPath, fmt.Sprintf(appINI, g.Work.Dir, g.chooseAccount(), port(g.httpAddr), port(g.sshAddr), Need(t, "git")))
	// One key serves the host and the admin. Left alone, Gitea would spend seconds on an RSA key.
	g.Work.Exits(0, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key")
	g.Work.Sh(`cp key ../client-key`)
	g.Hand(g.Work.Dir)
	g.Run("migrate")
	created := g.Run("admin", "user", "create", "--admin", "--username", GiteaAdmin, "--email", "alice@example.com",
		"--random-password", "--must-change-password=false", "--access-token", "--access-token-scopes", "all")
	_, rest, _ := strings.Cut(created, "Access token was successfully created... ")
	g.token, _, _ = strings.Cut(rest, "\n")
	t.Cleanup(func() {
		g.stop()
		if t.Failed() {
			t.Logf("Gitea's log:\n%s", g.Work.Read(giteaLog))
		}
	})
	g.start()
	g.registerKey()
	return g
}

// withDefaultFormats drops what would make git choose SHA-256 or reftable behind Gitea's back.
func withDefaultFormats(w *World) *World {
	w.Env = w.Env.Without("GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT")
	return w
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func port(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }

// chooseAccount returns the name of the account that Gitea will run as.
func (g *Gitea) chooseAccount() string {
	account, err := user.Current()
	if os.Geteuid() == 0 {
		account, err = user.Lookup("nobody")
	}
	if err != nil {
		g.Work.T.Fatal(err)
	}
	if os.Geteuid() == 0 {
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		g.account = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		g.Work.Sh(`chmod a+rx .. ../..`) // The testing package keeps its directories private.
	}
	return account.Username
}

// Hand gives a file or a tree to the account that Gitea runs as.
func (g *Gitea) Hand(path string) {
	g.Work.T.Helper()
	if g.account == nil {
		return
	}
	err := filepath.WalkDir(path, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, int(g.account.Uid), int(g.account.Gid))
	})
	if err != nil {
		g.Work.T.Fatal(err)
	}
}

func (g *Gitea) command(args ...string) *exec.Cmd {
	cmd := g.Work.Command(g.binary, append([]string{"--config", g.AppINI}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + g.Work.Dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: g.account}
	return cmd
}

// Run runs one of Gitea's own commands and returns its output.
func (g *Gitea) Run(args ...string) string {
	g.Work.T.Helper()
	out, err := g.command(args...).CombinedOutput()
	if err != nil {
		g.Work.T.Fatalf("gitea %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return string(out)
}

// Restart stops Gitea, and starts it again with the app.ini that edit makes of the present one.
func (g *Gitea) Restart(edit func(appINI string) string) {
	g.stop()
	g.Work.Write(appINIPath, edit(g.Work.Read(appINIPath)))
	g.start()
}

func (g *Gitea) start() {
	t := g.Work.T
	t.Helper()
	log, err := os.OpenFile(g.Work.Path(giteaLog), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := g.command("web")
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // Its log says more than its status.
		close(ended)
	}()
	g.stop = func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // Unlike a kill, this ends its runs of git too.
		<-ended
	}
	Eventually(t, "Gitea to answer", func() bool {
		select {
		case <-ended:
			t.Fatalf("Gitea ended:\n%s", g.Work.Read(giteaLog))
		default:
		}
		response, err := http.Get("http://" + g.httpAddr + "/api/healthz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

// Eventually polls until something has happened, and fails the test if it never does.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
