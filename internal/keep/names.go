package keep

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Taken holds the names of refs that are taken, and of their directories with a slash at the end.
type Taken map[string]bool

// NewNames takes the names of the refs.
func NewNames(refs []proof.Ref) Taken {
	names := Taken{}
	for _, ref := range refs {
		if ref.Name.HoldsWork() {
			names.take(ref.Name)
		}
	}
	return names
}

func (n Taken) take(name proof.RefName) {
	n[string(name)] = true
	for dir := path.Dir(string(name)); dir != "." && dir != "/"; dir = path.Dir(dir) {
		n[dir+"/"] = true
	}
}

// notInNames matches what git allows in no name that it creates, although a stray file under refs/ may have it.
var notInNames = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[ ~^:?*[\\]|\.\.+|@\{|(?:^|/)\.+|\.lock\b|\.$`)
})

// Free takes and returns a name like the wanted one that git can create.
func (n Taken) Free(kind proof.Kind, wanted string) proof.RefName {
	wanted = notInNames().ReplaceAllString(text.Escape(wanted), "_")
	for dir := path.Dir(wanted); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if n[string(kind.Ref(dir))] {
			wanted = strings.ReplaceAll(wanted, "/", "-")
		}
	}
	name := kind.Ref(wanted)
	for i := 2; n[string(name)] || n[string(name)+"/"]; i++ {
		name = kind.Ref(fmt.Sprintf("%s-%d", wanted, i))
	}
	n.take(name)
	return name
}
