package command

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"syscall"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/ask"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
)

// session is what one call knows beside its request. Every request embeds one.
type session struct {
	Process
	call *action.Call
	// config is that of the repository last opened.
	config git.Config
	// admin is who started guard, once it has become a forge's user.
	admin audit.Operator
	// count moves the progress that was last started.
	count func(done, total int)
}

func (p Process) session(c *action.Call) *session { return &session{Process: p, call: c} }

// during shows that slow work is going on, and returns the function that ends it.
func (s *session) during(label string) (stop func()) {
	s.count, stop = s.call.Face.Progress(label)
	return stop
}

// open finds the repository of the working directory.
func (s *session) open(ctx context.Context) (*git.Repo, error) {
	repo, err := git.Open(ctx, s.Git)
	if err != nil {
		return nil, withOwnerAdvice(err)
	}
	s.config = repo.Config
	return repo, nil
}

// withOwnerAdvice does not pass on git's own advice, safe.directory: root would leave files that the owner cannot write.
func withOwnerAdvice(err error) error {
	dir, distrusted := git.Distrusted(err)
	var stat syscall.Stat_t
	if !distrusted || syscall.Stat(dir, &stat) != nil {
		return err
	}
	return fmt.Errorf("%w; run guard as its owner, %s", err, git.LookUpAccount(int(stat.Uid)).Name)
}

func (s *session) operator() audit.Operator {
	if s.admin == audit.Account() {
		return "" // That is the forge's own account, which is nobody's.
	}
	return cmp.Or(s.admin, audit.Developer(s.Git.Env, s.config))
}

// gate opens the repository for an operation of one of guard's own commands.
func (s *session) gate(ctx context.Context, surface audit.Surface) (gate.Gate, error) {
	repo, err := s.open(ctx)
	if err != nil {
		return gate.Gate{}, err
	}
	g := gate.Gate{Repo: repo, Surface: surface, Operator: s.operator(), Operation: gate.NewOperation(), DryRun: s.call.DryRun}
	repo.Git = repo.With(g.Operation.Variable())
	if g.DryRun {
		err = s.fetchIntoScratch(repo)
	}
	return g, err
}

// fetchIntoScratch keeps what the call fetches out of the repository.
func (s *session) fetchIntoScratch(repo *git.Repo) error {
	scratch, discard, err := repo.Scratch()
	if err == nil {
		s.call.Cleanup(discard)
		repo.Git = scratch
	}
	return err
}

// server returns the remote to which a push would go, to be asked.
func (s *session) server(ctx context.Context, name string) (ask.Server, error) {
	repo, err := s.open(ctx)
	if err != nil {
		return ask.Server{}, err
	}
	remote, err := destination(ctx, repo, name)
	if err == nil {
		s.call.Face.Announce("Asking " + remote.String())
	}
	return ask.Server{Repo: repo, Remote: remote}, err
}

// destination returns the one place to which a remote pushes.
func destination(ctx context.Context, repo *git.Repo, name string) (git.Remote, error) {
	remotes, err := repo.Destinations(ctx, name)
	if err != nil {
		return git.Remote{}, err
	}
	if len(remotes) != 1 {
		return git.Remote{}, action.Usage.Fail(name + " pushes to several URLs; name one of them instead")
	}
	return remotes[0], nil
}

// workingDir has its links resolved. With an error it is the root.
func (s *session) workingDir() (string, error) {
	dir, err := filepath.Abs(s.Git.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "/", fmt.Errorf("cannot find the working directory: %w", err)
	}
	return dir, nil
}
