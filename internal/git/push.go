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
	// Done lists the refs that are now as the push wanted them, and Rejected holds git's reason for each of the others.
	Done     []proof.RefName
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
	pushed := parsePushed(string(out.Stdout))
	pushed.Said = Redact(string(out.Stderr))
	if len(pushed.Rejected) > 0 && ExitedWith(err, 1) {
		return pushed, nil
	}
	return pushed, err
}

// parsePushed reads the lines "FLAG\tFROM:TO\tSUMMARY" among whatever else hooks have printed.
func parsePushed(out string) Pushed {
	pushed := Pushed{Rejected: map[proof.RefName]string{}}
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 3)
		if len(fields) != 3 || len(fields[0]) != 1 {
			continue
		}
		_, to, isRefspec := strings.Cut(fields[1], ":")
		switch {
		case !isRefspec:
		case fields[0] == "!":
			pushed.Rejected[proof.RefName(to)] = fields[2]
		default:
			pushed.Done = append(pushed.Done, proof.RefName(to))
		}
	}
	return pushed
}
