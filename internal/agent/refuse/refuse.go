// Package refuse finds the two shell commands that no snapshot undoes: a push that forces or deletes behind the back of
// the clone's pre-push hook, and the removal of a git directory whose work exists nowhere else.
//
// It refuses only what it is sure of. It runs nothing of the command, and no hook: the user has yet to allow the tool.
package refuse

import (
	"context"
	"errors"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
	"guard.example/guard/internal/text"
)

// Verdict is what is found of a command.
type Verdict struct {
	// Refusal has no lines if the tool may run.
	Refusal []string
	// RemovedWithoutLoss are the git directories that it removes, and that have no work of their own.
	RemovedWithoutLoss []string
}

// Check returns an error only without a refusal.
// It starts git only for a push, an alias, a forced git clean, and the removal of a git directory.
func Check(ctx context.Context, g git.Git, script shell.Script) (Verdict, error) {
	c := checker{git: g.Offline()}
	lines, err := c.calls(ctx, script.Calls, nil, 0)
	if len(lines) == 0 {
		verdict, removalErr := c.checkRemovals(ctx)
		if len(verdict.Refusal) == 0 {
			return verdict, errors.Join(err, removalErr)
		}
		lines = verdict.Refusal
	}
	for i, line := range lines {
		lines[i] = text.Escape(line)
	}
	return Verdict{Refusal: lines}, nil
}

// checker goes through a command's calls in order.
type checker struct {
	git git.Git
	// earlier are the calls before the present one, with aliases expanded.
	earlier []call
	removal
}

// call has its git set if it is one of git.
type call struct {
	shell.Call
	git shell.GitCall
}

// calls checks the calls of a command, or of an alias that has inherited the settings of the git that runs it.
// It goes on after one that cannot be checked.
func (c *checker) calls(ctx context.Context, calls []shell.Call, settings []string, depth int) (_ []string, err error) {
	for _, next := range calls {
		if next.Doubtful || ctx.Err() != nil {
			continue
		}
		g, isGit := next.Git()
		if !isGit {
			c.noteFiles(next)
			c.earlier = append(c.earlier, call{Call: next})
			continue
		}
		g.Settings = slices.Concat(settings, g.Settings)
		lines, callErr := c.gitCall(ctx, call{next, g}, depth)
		if len(lines) > 0 {
			return lines, nil
		}
		err = errors.Join(err, callErr)
	}
	return nil, err
}

// maxAliases ends an alias that calls itself.
const maxAliases = 8

func (c *checker) gitCall(ctx context.Context, this call, depth int) (lines []string, err error) {
	switch g := this.git; {
	case slices.Contains([]string{"push", "send-pack", "http-push"}, g.Command):
		lines, err = c.push(ctx, this)
	case g.Command == "clean":
		err = c.noteClean(ctx, g)
	case g.Command == "worktree":
		c.noteWorkTree(g)
	case g.MayBeAlias() && depth < maxAliases:
		lines, err = c.alias(ctx, this, depth+1)
	}
	c.earlier = append(c.earlier, this)
	return lines, err
}

func (c *checker) alias(ctx context.Context, this call, depth int) ([]string, error) {
	g := this.git
	repo, found, err := c.open(ctx, g)
	if !found {
		return nil, err
	}
	alias := repo.Config.Value("alias." + strings.ToLower(g.Command))
	if code, isShell := strings.CutPrefix(alias, "!"); isShell {
		words := append([]string{"sh", "-c", code + ` "$@"`, code}, g.Args...)
		for i, word := range words {
			words[i] = text.Quote(word)
		}
		if repo.WorkTree != "" {
			g.Dir = repo.WorkTree
		}
		return c.calls(ctx, shell.Read(strings.Join(words, " "), g.Dir, g.Env).Calls, g.Settings, depth)
	}
	if calls := shell.Read("git "+alias, g.Dir, g.Env).Calls; alias != "" && len(calls) > 0 {
		this.git = g.Expanded(calls[0].Args)
		return c.gitCall(ctx, this, depth)
	}
	meant, err := repo.Autocorrected(ctx, git.Caller{Command: g.Command})
	if err != nil || meant.Command == g.Command {
		return nil, err
	}
	this.git.Command = meant.Command
	return c.gitCall(ctx, this, depth)
}

// within reports whether a path is a directory or lies under it.
func within(path, dir string) bool {
	return dir != "" && strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
