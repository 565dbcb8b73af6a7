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
	Rejected map[proof.RefName]string
	// Said is what git and the hooks at both ends wrote for the user.
	Said string
}

// Push sends exactly the updates to one destination, each only if its ref is still at the old value.
// A rejection is no error.
func (r *Repo) Push(ctx context.Context, m Remote, updates []proof.Update, options ...string) (Pushed, error) {
	args := append([]string{"push", "--porcelain", "--no-follow-tags"}, options...)
	var refspecs []string
	for _, u := range updates {
		args = append(args, fmt.Sprintf("--force-with-lease=%s:%s", u.Ref, u.Old))
		refspecs = append(refspecs, fmt.Sprintf("%s:%s", u.New, u.Ref))
	}
	// By its name, a remote brings its settings and its tracking refs along, but also its other URLs and its mirroring.
	target := m.Name
	if key := "remote." + m.Name; r.Config.Bool(key+".mirror") || len(r.Config.Values(key+".pushurl")) > 1 || len(r.Config.Values(key+".url")) > 1 {
		target = m.URL
		if program := r.Config.Value(key + ".receivepack"); program != "" {
			args = append(args, "--receive-pack="+program)
		}
	}
	out, err := r.Feed(ctx, nil, slices.Concat(args, []string{"--", target}, refspecs)...)
	pushed := Pushed{Rejected: parseRejected(string(out.Stdout)), Said: Redact(string(out.Stderr))}
	if len(pushed.Rejected) > 0 && ExitedWith(err, 1) {
		return pushed, nil
	}
	return pushed, err
}

// parseRejected reads the lines "!\tFROM:TO\tREASON" among whatever else git and hooks have printed.
func parseRejected(out string) map[proof.RefName]string {
	rejected := map[proof.RefName]string{}
	for line := range strings.Lines(out) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 3); len(fields) == 3 && fields[0] == "!" {
			_, to, _ := strings.Cut(fields[1], ":")
			rejected[proof.RefName(to)] = fields[2]
		}
	}
	return rejected
}
