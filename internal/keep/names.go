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

// TakenNames holds the names of refs that are taken, and of their directories with a slash at the end.
type TakenNames map[string]bool

// NamesOf returns the names that the refs have taken.
func NamesOf(refs []proof.Ref) TakenNames {
	names := TakenNames{}
	for _, ref := range refs {
		if ref.Name.HoldsWork() {
			names.take(ref.Name)
		}
	}
	return names
}

func (n TakenNames) take(name proof.RefName) {
	n[string(name)] = true
	for dir := path.Dir(string(name)); dir != "." && dir != "/"; dir = path.Dir(dir) {
		n[dir+"/"] = true
	}
}

// notInNames matches what git allows in no name that it creates, although a stray file under refs/ may have it.
var notInNames = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[ ~^:?*[\\]|\.\.+|@\{|(?:^|/)\.+|\.lock\b|\.$`)
})

// Claim takes and returns a name like the wanted one that git can create.
func (n TakenNames) Claim(kind proof.Kind, wanted string) proof.RefName {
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
