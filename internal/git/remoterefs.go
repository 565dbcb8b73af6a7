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
	// The remote takes each name for a prefix, and may send more still.
	return slices.DeleteFunc(refs, func(ref proof.Ref) bool { return !slices.Contains(names, ref.Name) }), known
}

// parseTracedRefs returns the last list of refs that a fetch has read, and whether the trace has all of it.
func parseTracedRefs(trace string) (refs []proof.Ref, whole bool) {
	for line := range strings.Lines(trace) {
		_, packet, _ := strings.Cut(line, " fetch< ")
		words := strings.Split(strings.TrimSuffix(packet, "\n"), " ")
		id, _ := proof.ParseID(words[0])
		switch {
		case packet == "0000\n":
			whole = len(refs) > 0
		case id == "" || len(words) < 2: // A capability, an unborn HEAD, a broken ref or another program's line.
		case strings.Contains(words[1], `\0`):
			return nil, false // Only the older protocol has a NUL, and it sends every ref whatever is asked.
		case whole:
			refs, whole = []proof.Ref{tracedRef(id, words[1], words[2:])}, false
		default:
			refs = append(refs, tracedRef(id, words[1], words[2:]))
		}
	}
	return refs, whole
}

func tracedRef(id proof.ID, name string, attributes []string) proof.Ref {
	ref := proof.Ref{Name: proof.RefName(name), ID: id}
	for _, attribute := range attributes {
		if target, isSymbolic := strings.CutPrefix(attribute, "symref-target:"); isSymbolic {
			ref.Target = proof.RefName(target)
		}
	}
	return ref
}
