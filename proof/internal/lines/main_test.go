package lines

import (
	"cmp"
	"flag"
	"testing"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and so overrules these.
	if err := cmp.Or(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}
