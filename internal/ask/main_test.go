package ask

import (
	"testing"

	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }
