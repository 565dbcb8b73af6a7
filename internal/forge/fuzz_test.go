package forge

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzSettings checks that whatever is wrong with app.ini, no message can quote a password further down.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"WORK_PATH = /srv\n[repository]\nROOT = a\\", "[git]\nPATH = \"\"\"", "WORK_PATH = `", "[server", "\"a"} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "app.ini")
	f.Fuzz(func(t *testing.T, start string) {
		const password = "correct-horse-battery"
		if err := os.WriteFile(path, []byte(start+"\n[database]\nPASSWD = `"+password+"`\nNAME = \"\"\"a\"\"\"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := readSettings(path)
		if read := fmt.Sprint(s, err); strings.Contains(read, password) && !strings.Contains(start, password) {
			t.Fatalf("%q reads as %s", start, read)
		}
	})
}
