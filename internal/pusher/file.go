package pusher

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"time"

	"guard.example/guard/internal/state"
)

// The record is a table on one line, and then a line for each push since. A second file, the seal, holds its size and
// checksum: a record that has lost a line could give one account's commit to the next that pushed it.
const (
	recordName = "pushers"
	sealSuffix = ".seal"
	sealFormat = "1 %020d %020d %020d %010d\n"
)

var errDamaged = errors.New("the record of pushers is missing or damaged")

type seal struct {
	// written is when the table was, in nanoseconds. It also tells one table from the next.
	written         int64
	tableSize, size int64
	checksum        uint32
}

// file is the record, locked. Its seal is zero if the record is missing or has been cut short.
type file struct {
	lock, content *os.File
	seal
}

func openFile(ctx context.Context, dir state.Dir, name string) (_ *file, err error) {
	f := &file{}
	if f.lock, err = dir.Lock(ctx, name+sealSuffix); err != nil {
		return nil, err
	}
	var info fs.FileInfo
	if f.content, err = dir.Open(name); err == nil {
		info, err = f.content.Stat()
	}
	if err != nil {
		f.close()
		return nil, err
	}
	var s seal
	text, _ := io.ReadAll(io.LimitReader(f.lock, 128)) // What cannot be read does not parse.
	_, err = fmt.Sscanf(string(text), sealFormat, &s.written, &s.tableSize, &s.size, &s.checksum)
	if err == nil && 0 < s.tableSize && s.tableSize <= s.size && s.size <= info.Size() {
		f.seal = s
	}
	return f, nil
}

func (f *file) close() {
	_ = f.content.Close() // Whatever was not written fails the checksum.
	_ = f.lock.Close()
}

func (f *file) read() ([]byte, error) {
	content := make([]byte, f.size)
	if _, err := f.content.ReadAt(content, 0); err != nil {
		return nil, err
	}
	if f.size == 0 || crc32.ChecksumIEEE(content) != f.checksum {
		return nil, errDamaged
	}
	return content, nil
}

// latest returns the last few dozen pushes, unchecked.
func (f *file) latest() (pushes []push) {
	tail := make([]byte, min(f.size-f.tableSize, 8<<10))
	n, _ := f.content.ReadAt(tail, f.size-int64(len(tail)))
	for line := range bytes.Lines(tail[:n]) {
		var p push
		if json.Unmarshal(line, &p) == nil { // The first may be cut off.
			pushes = append(pushes, p)
		}
	}
	return pushes
}

// append first cuts off what is not sealed. The hook that wrote that was killed, so its push failed.
func (f *file) append(lines []byte) error {
	if err := f.content.Truncate(f.size); err != nil {
		return err
	}
	if _, err := f.content.Write(lines); err != nil {
		return err
	}
	f.size, f.checksum = f.size+int64(len(lines)), crc32.Update(f.checksum, crc32.IEEETable, lines)
	// The lock is open for appending. One write of a fixed size leaves no moment at which the seal is empty.
	sealFile, err := os.OpenFile(f.lock.Name(), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(sealFile, sealFormat, f.written, f.tableSize, f.size, f.checksum)
	return errors.Join(err, sealFile.Close())
}

func (f *file) replace(t table, pushes []byte) error {
	line := encode(t)
	f.seal = seal{written: time.Now().UnixNano(), tableSize: int64(len(line))}
	return f.append(append(line, pushes...))
}

func encode[T table | push](values ...T) (lines []byte) {
	for _, value := range values {
		line, _ := json.Marshal(value) // These types always have an encoding.
		lines = append(append(lines, line...), '\n')
	}
	return lines
}

func decode(content []byte) (t table, pushes []push, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(content))
	err := decoder.Decode(&t)
	for err == nil && decoder.More() {
		pushes = append(pushes, push{})
		err = decoder.Decode(&pushes[len(pushes)-1])
	}
	if err != nil {
		return table{}, nil, errDamaged
	}
	return t, withoutDeclined(pushes), nil
}
