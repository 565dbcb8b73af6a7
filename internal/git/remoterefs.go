package git

import (
	"context"
	"os"
	"slices"
	"strings"

	"guard.example/guard/proof"
)

// NamedRemoteRefs is [Repo.RemoteRefs] for a few refs of a remote that has very many. After any failure known is false.
//
// ls-remote has the remote send all its refs, whatever the patterns. Only fetch asks for some, and it shows the answer
// in its trace alone. So this is a fetch that also names a ref which cannot exist, and ends once it has the list.
func (r *Repo) NamedRemoteRefs(ctx context.Context, m Remote, names []proof.RefName) (refs []proof.Ref, known bool) {
	// The trace garbles other letters, so that such a ref would seem to be missing.
	if slices.ContainsFunc(names, func(name proof.RefName) bool { return !isPlainName(name) }) {
		return nil, false
	}
	trace, err := os.CreateTemp("", "guard-packets")
	if err != nil {
		return nil, false
	}
	defer os.Remove(trace.Name())
	defer trace.Close()
	g, source := r.fetchSource(ctx, m)
	g = g.Configured("protocol.version=2").With("GIT_TRACE_PACKET=" + trace.Name())
	absent := proof.Reserved.Ref(temporaryName())
	out, _ := g.fetchObjects(ctx, source, append([]proof.RefName{absent}, names...))
	packets, err := os.ReadFile(trace.Name())
	if err != nil || !strings.Contains(string(out.Stderr), "couldn't find remote ref "+string(absent)) {
		return nil, false
	}
	refs, known = parseTracedRefs(string(packets))
	// The remote takes each name for a prefix, and one that speaks the older protocol sends everything.
	return slices.DeleteFunc(refs, func(ref proof.Ref) bool { return !slices.Contains(names, ref.Name) }), known
}

// parseTracedRefs returns the last list of refs that a fetch has read, and whether the trace has all of it.
func parseTracedRefs(trace string) (refs []proof.Ref, whole bool) {
	for line := range strings.Lines(trace) {
		_, packet, isRead := strings.Cut(line, " fetch< ")
		if !isRead {
			continue
		}
		if packet == "0000\n" {
			whole = len(refs) > 0
			continue
		}
		// The older protocol has its capabilities after a NUL, and among them the target of HEAD.
		words := strings.Split(strings.Replace(strings.TrimSuffix(packet, "\n"), `\0`, " ", 1), " ")
		id, _ := proof.ParseID(words[0])
		if id == "" || len(words) < 2 {
			continue // A capability, an unborn HEAD or a broken ref.
		}
		if whole {
			refs, whole = nil, false
		}
		ref := proof.Ref{Name: proof.RefName(words[1]), ID: id}
		for _, word := range words[2:] {
			for _, prefix := range [...]string{"symref-target:", "symref=" + words[1] + ":"} {
				if target, found := strings.CutPrefix(word, prefix); found {
					ref.Target = proof.RefName(target)
				}
			}
		}
		refs = append(refs, ref)
	}
	return refs, whole
}
