package lease

import (
	"fmt"
	"os"
	"time"

	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// noticeLifetime is how long a notice waits for its push, which may have a large pack to send first.
const noticeLifetime = 10 * time.Minute

// Store holds the leases of which a server has been told. Each is an empty file named for its update.
type Store struct {
	Dir       state.Dir
	Namespace string
}

func (s Store) file(u proof.Update) string {
	return state.Leases + "/" + state.Name(s.Namespace, string(u.Ref), string(u.Old), string(u.New))
}

// Note stores a lease on each update.
func (s Store) Note(updates []proof.Update) error {
	s.Dir.RemoveOlder(state.Leases, noticeLifetime)
	for _, u := range updates {
		if err := s.Dir.Write(s.file(u), nil); err != nil {
			return fmt.Errorf("cannot note the lease: %w", err)
		}
	}
	return nil
}

// Has reports whether there is a lease on exactly this update.
func (s Store) Has(u proof.Update) bool { return s.Dir.Fresh(s.file(u), noticeLifetime) }

// Take is Has, and uses the lease up. Of two takers, only one gets it.
func (s Store) Take(u proof.Update) bool {
	fresh := s.Has(u)
	return os.Remove(s.Dir.Path(s.file(u))) == nil && fresh
}
