package refuse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
	"guard.example/guard/proof"
)

// push refuses a push that forces or deletes, if guard's pre-push is installed and would not see it.
func (c *checker) push(ctx context.Context, this call) ([]string, error) {
	p := parsePush(this.git)
	if p.has("--dry-run", "-n") || p.options.Has("-h", "--help") {
		return nil, nil
	}
	repo, found, err := c.open(ctx, this.git)
	if !found {
		return nil, err
	}
	if destroys, err := p.destroys(ctx, repo); err != nil || !destroys {
		return nil, err
	}
	hook, err := c.prePush(ctx, repo, this)
	if err != nil || !hook.installed() {
		return nil, err
	}
	const refused = "refused a push that forces or deletes: "
	switch {
	case !hook.runsNow() && !hook.wouldRun():
		return []string{
			refused + "guard's pre-push hook is switched off in this clone",
			"guard verify says what is wrong, and how to repair it. Then push again",
		}, nil
	case !hook.wouldRun(), p.skipsHook():
		return []string{
			refused + "this command keeps guard's pre-push hook from seeing it",
			"run a plain git push by itself, so that the hook can prove that no work is lost",
			"guard push rewrites a branch, and guard drop --remote NAME gets one out of the way",
		}, nil
	}
	return nil, nil
}

// pushLine is the command line of git push, or of the plumbing under it.
type pushLine struct {
	command  string
	options  shell.Options
	operands []string
}

func parsePush(g shell.GitCall) pushLine {
	options, operands := shell.ParseOptions(g.Args, `-o= --push-option= --repo= --receive-pack= --exec= --recurse-submodules= --remote=
		--force --no-force --force-with-lease --no-force-with-lease --force-if-includes --delete --no-delete --mirror --no-mirror
		--prune --no-prune --dry-run --no-dry-run --verify --no-verify --verbose --no-verbose --all --branches --tags`)
	return pushLine{g.Command, options, operands}
}

// has reports whether an option is on. The last word on it counts.
func (p pushLine) has(long string, short ...string) (on bool) {
	for _, option := range p.options {
		if option.Name == long || slices.Contains(short, option.Name) {
			on = true
		} else if option.Name == "--no-"+long[2:] {
			on = false
		}
	}
	return on
}

func (p pushLine) skipsHook() bool {
	return p.command != "push" || p.options.Has("--no-verify") && !p.has("--verify")
}

func (p pushLine) destroys(ctx context.Context, repo *git.Repo) (bool, error) {
	refspecs := p.operands[min(1, len(p.operands)):]
	if p.has("--force", "-f") || p.has("--force-with-lease") || p.has("--delete", "-d", "-D") || p.has("--mirror") || p.has("--prune") ||
		slices.ContainsFunc(refspecs, forcesOrDeletes) {
		return true, nil
	}
	if p.command != "push" {
		return false, nil
	}
	branch, err := repo.SymbolicRef(ctx, git.Head)
	remote := "remote." + p.remote(repo.Config, branch)
	if repo.Config.Bool(remote + ".mirror") {
		return true, nil
	}
	return slices.ContainsFunc(repo.Config.Values(remote+".push"), func(configured string) bool {
		if len(refspecs) == 0 {
			return forcesOrDeletes(configured) && !p.options.Has("--all", "--branches", "--tags")
		}
		// A name without a destination takes that of the configured refspec which matches it, and its plus sign too.
		from, _, _ := strings.Cut(configured, ":")
		from, forces := strings.CutPrefix(from, "+")
		return forces && slices.ContainsFunc(refspecs, func(name string) bool {
			return !strings.Contains(name, ":") && slices.ContainsFunc(git.Spellings(name)[:2], func(full proof.RefName) bool {
				_, matches := git.MatchRefspec(from, full)
				return matches
			})
		})
	}), err
}

func (p pushLine) remote(config git.Config, branch proof.RefName) string {
	return cmp.Or(slices.Concat(p.operands, p.options.Values("--repo"), []string{config.PushRemote(branch)})...)
}

func forcesOrDeletes(refspec string) bool {
	source, destination, _ := strings.Cut(refspec, ":")
	id, err := proof.ParseID(source)
	return strings.HasPrefix(source, "+") || destination != "" && (source == "" || err == nil && id == "")
}
