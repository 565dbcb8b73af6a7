package record

import (
	"slices"
	"testing"

	"guard.example/guard/internal/shim"
)

func TestPathsOfACloneMoveWithIt(t *testing.T) {
	content, err := Record{Role: shim.Clone, Hooks: []string{"/old/.git/hooks", "/old/.husky"}, Shared: []string{"/older"}}.Encode("/old/.git")
	if err != nil {
		t.Fatal(err)
	}
	r, err := Decode(content, "/new/.git")
	if got := slices.Concat(r.Hooks, r.Shared); err != nil || r.Role != shim.Clone || !slices.Equal(got, []string{"/new/.git/hooks", "/new/.husky", "/older"}) {
		t.Fatalf("got %+v, %v", r, err)
	}
}

func TestADamagedRecordIsNoneAndALaterOneAnError(t *testing.T) {
	if r, err := Decode(`{"hooks":["hooks"],"role":7}`, "/a"); err != nil || !r.Empty() {
		t.Errorf("a damaged record gives %+v, %v", r, err)
	}
	if _, err := Decode(`{"version":2,"role":7}`, "/a"); err == nil {
		t.Error("a later format was read")
	}
}
