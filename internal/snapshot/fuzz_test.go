package snapshot

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"guard.example/guard/proof"
)

// FuzzManifest puts any bytes wherever the store's JSON holds a path or a name.
func FuzzManifest(f *testing.F) {
	f.Add("caf\xe9")
	f.Add("\"a\\x80\"\n")
	f.Fuzz(func(t *testing.T, name string) {
		path := Path(name)
		trees := []Tree{{
			Path: path, Branch: proof.RefName(strings.ReplaceAll(name, `\`, "")), Files: []File{{Path: path}}, Skipped: []Skipped{{Path: path}},
		}}
		type all struct {
			Latest latest
			Loss   Loss
		}
		written := all{
			latest{Snapshot: Snapshot{Clone: path, Trees: trees}, Stamps: map[Path]stamped{path: {}}, Reached: []Path{path}},
			Loss{Clone: path, Trees: trees, Tips: []LostTip{{Ref: path}}},
		}
		var read all
		content, _ := json.Marshal(written)
		if err := json.Unmarshal(content, &read); err != nil || !reflect.DeepEqual(read, written) {
			t.Fatalf("%s reads as %+v, %v", content, read, err)
		}
	})
}
