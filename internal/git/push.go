package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/proof"
)

// Pushed is how a push ended.
type Pushed struct {
	// Rejected holds git's reason for each ref that is not as the push wanted it.
	Rejected map[proof.RefName]Rejection
	// Said is what git and the hooks at both ends wrote for the user.
	Said string
}

// Rejection is git's summary of a ref that was not pushed.
type Rejection string

// Stale reports whether the remote's ref was not at the old value.
func (r Rejection) Stale() bool { return strings.Contains(string(r), "stale info") }

// RemoteLines returns the lines that came from the other end.
func (p Pushed) RemoteLines() (lines []string) {
	for line := range strings.Lines(p.Said) {
		if strings.HasPrefix(line, "remote: ") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// Push sends exactly the updates to one destination, each only if its ref is still at the old value.
// A rejection is no error.
func (r *Repo) Push(ctx context.Context, m Remote, updates []proof.Update, options ...string) (Pushed, error) {
	// Submodules are not pushed along. Whoever has asked for that is told of any that need it.
	submodules := "--recurse-submodules=no"
	if key := "push.recursesubmodules"; r.Config.Bool(key) || r.Config.Value(key) == "" && r.Config.Bool("submodule.recurse") {
		submodules = "--recurse-submodules=check"
	}
	args := append([]string{"push", "--porcelain", "--no-follow-tags", submodules}, options...)
	if m.ReceivePack != "" {
		args = append(args, "--receive-pack="+m.ReceivePack)
	}
	var refspecs []string
	for _, u := range updates {
		args = append(args, fmt.Sprintf("--force-with-lease=%s:%s", u.Ref, u.Old))
		refspecs = append(refspecs, fmt.Sprintf("%s:%s", u.New, u.Ref))
	}
	// By its name, a remote brings its settings and its tracking refs along, but also its other URLs and its mirroring.
	g, target := r.Git, m.Name
	if key := "remote." + m.Name; r.Config.Bool(key+".mirror") || r.Config.Value("remotes."+m.Name) != "" ||
		len(r.Config.Values(key+".pushurl")) > 1 || len(r.Config.Values(key+".url")) > 1 {
		g, target = r.pinned(m)
	}
	out, err := g.Feed(ctx, nil, slices.Concat(args, []string{"--", target}, refspecs)...)
	_, rejected := parsePush(string(out.Stdout))
	if len(rejected) > 0 && ExitedWith(err, 1) {
		err = nil
	}
	return Pushed{Rejected: rejected, Said: Redact(string(out.Stderr))}, err
}

// PushBare is Push without the clone's hooks, and without what the user's config adds to a push.
func (r *Repo) PushBare(ctx context.Context, m Remote, updates []proof.Update) (Pushed, error) {
	g, flags := r.barePush()
	bare := *r
	bare.Git = g
	return bare.Push(ctx, m, updates, append(flags, "--no-verify")...)
}

// barePush returns the Git and the flags for a push of guard's own, to which the user's config must add nothing.
func (g Git) barePush() (_ Git, flags []string) {
	g = g.Configured(
		"push.pushOption=",     // An option may start a job or open a request.
		"push.negotiate=false", // That takes one more connection.
	)
	return g, []string{
		"--no-signed",             // A key may ask for its passphrase.
		"--no-follow-tags",        // Tags would go along,
		"--recurse-submodules=no", // and so would submodules.
	}
}

// PushMapping is a ref that a push sends, and the ref of the remote that it goes to.
type PushMapping struct {
	From, To proof.RefName
}

// PushesUnderOwnName reports whether the config alone shows that git push sends a branch to the remote's of the same name.
func (c Config) PushesUnderOwnName(branch proof.RefName, remote string) bool {
	section := "branch." + branch.Short()
	return slices.Contains(c.Remotes(), remote) && len(c.Values("remote."+remote+".push")) == 0 &&
		c.Value(section+".remote") == remote && slices.Equal(c.Values(section+".merge"), []string{string(branch)}) &&
		slices.Contains([]string{"", "simple", "current", "upstream"}, c.Value("push.default"))
}

// WouldPush asks git what git push REMOTE [REF] would send where. That depends on the remote's refs too, so git connects.
func (r *Repo) WouldPush(ctx context.Context, m Remote, refs ...proof.RefName) ([]PushMapping, error) {
	g, flags := r.barePush()
	args := slices.Concat([]string{"push", "--porcelain", "--dry-run", "--no-verify"}, flags, []string{"--", m.Name})
	for _, ref := range refs {
		args = append(args, string(ref))
	}
	if key := "remote." + m.Name + ".mirror"; len(refs) > 0 && r.Config.Bool(key) {
		g = g.withSetting(key, "false") // A mirror takes no refspec.
	}
	out, err := g.Run(ctx, args...)
	mappings, _ := parsePush(out)
	if len(mappings) > 0 && ExitedWith(err, 1) {
		return mappings, nil // Without force, a rewrite is rejected.
	}
	return mappings, err
}

// parsePush reads the lines "FLAG\tFROM:TO\tSUMMARY" among whatever else git and hooks have printed.
func parsePush(out string) (mappings []PushMapping, rejected map[proof.RefName]Rejection) {
	rejected = map[proof.RefName]Rejection{}
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 && len(fields[0]) == 1 {
			from, to, _ := strings.Cut(fields[1], ":")
			mappings = append(mappings, PushMapping{proof.RefName(from), proof.RefName(to)})
			if fields[0] == "!" {
				rejected[proof.RefName(to)] = Rejection(fields[2])
			}
		}
	}
	return mappings, rejected
}
