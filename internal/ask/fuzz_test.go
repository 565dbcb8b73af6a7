package ask

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/input"
	"guard.example/guard/proof"
)

func FuzzQuestion(f *testing.F) {
	f.Add("refs/heads/caf\xe9")
	f.Add(`"a"/../b`)
	f.Fuzz(func(t *testing.T, text string) {
		name := proof.RefName(text)
		for _, q := range []question{{Tip: &tipQuestion{RefOrID: name, As: name}}, {Log: &audit.Query{Refs: []proof.RefName{name}}}} {
			encoded, err := q.encode()
			if err != nil || strings.Contains(text, `\x`) { // No ref's name has a backslash.
				continue
			}
			back, err := decodeQuestion(encoded)
			if err != nil || input.CheckRefName(encoded) != nil || strings.Contains(encoded, "/") {
				t.Fatalf("%q is sent as %q, %v", text, encoded, err)
			}
			if q.Tip != nil && (back.Tip.RefOrID != name || back.Tip.As != name) || q.Log != nil && back.Log.Refs[0] != name {
				t.Fatalf("%q arrives as %+v, %+v", text, back.Tip, back.Log)
			}
		}
		if q, err := decodeQuestion(text); err == nil && (q.Log == nil) == (q.Tip == nil) {
			t.Fatalf("%q asks for both or for neither", text)
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add([]byte("{}\nPACK\x00"), uint8(3), "remote: another hook's line")
	f.Fuzz(func(t *testing.T, data []byte, width uint8, other string) {
		var r reply
		take := func(line string, want bool) {
			if taken, err := r.take(line); err != nil || taken != want {
				t.Fatalf("%q is taken: %t, %v", line, taken, err)
			}
		}
		for part := range slices.Chunk(data, int(width)+1) {
			take("remote: guard: "+dataPrefix+base64.StdEncoding.EncodeToString(part)+"        \n", true) // git pads what a server says.
			if !strings.Contains(other, "data") {
				take(other, false)
			}
		}
		take("remote: guard: "+endOfData, true)
		if take(other, false); !r.ended || !bytes.Equal(r.data, data) {
			t.Fatalf("%q arrives as %q", data, r.data)
		}
	})
}
