package keep

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"os"
	"path"
	"slices"
	"time"

	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// A summary lets a search pass over a large wrapper without git inflating it. It is named by the wrapper's id, so it
// cannot be out of date, and a wrapper without a whole one is simply read.
const (
	summariesDir = "summaries"
	// minSummarized is the number of tips below which a wrapper is read about as fast as its summary.
	minSummarized = 100
	// summaryLifetime is a day more than Expiry.
	summaryLifetime = 31 * 24 * time.Hour
	keySize         = 4
)

// writeSummary stores two keys for each tip, of its name and of its id, and a checksum.
func writeSummary(dir state.Dir, wrapper proof.ID, tips []Tip) {
	if len(tips) < minSummarized {
		return
	}
	var keys []byte
	for _, tip := range tips {
		keys = append(append(keys, nameKey(path.Base(string(tip.Ref)))...), idKey(string(tip.ID))...)
	}
	dir.RemoveOlder(summariesDir, summaryLifetime)
	_ = dir.Write(summariesDir+"/"+string(wrapper), append(keys, checksum(wrapper, keys)...)) // No tip depends on it.
}

func nameKey(base string) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte(base)))
}

// idKey returns the first bytes of an id, or as many as an abbreviation has.
func idKey(digits string) []byte {
	key, _ := hex.DecodeString(digits[:min(len(digits)/2, keySize)*2]) // They are hex.
	return key
}

func checksum(wrapper proof.ID, keys []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE([]byte(wrapper)), crc32.IEEETable, keys))
}

// summaries holds the path of each wrapper's summary.
type summaries map[proof.ID]string

func listSummaries(dir state.Dir) summaries {
	entries, _ := os.ReadDir(dir.Path(summariesDir))
	s := make(summaries, len(entries))
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			s[proof.ID(entry.Name())] = dir.Path(summariesDir + "/" + entry.Name())
		}
	}
	return s
}

// ruleOut reports whether a wrapper is known to have no tip that passes the filter.
func (s summaries) ruleOut(wrapper proof.ID, f filter) bool {
	if s[wrapper] == "" {
		return false
	}
	content, err := os.ReadFile(s[wrapper])
	keys := content[:max(0, len(content)-crc32.Size)]
	if err != nil || !bytes.Equal(content[len(keys):], checksum(wrapper, keys)) {
		return false
	}
	return (f.prefix == "" || !bytes.Contains(keys, idKey(f.prefix))) &&
		!slices.ContainsFunc(f.bases, func(base string) bool { return bytes.Contains(keys, nameKey(base)) })
}
