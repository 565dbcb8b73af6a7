package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"guard.example/guard/internal/state"
)

// Log is what could be read of a log.
type Log struct {
	// Records are the newest first.
	Records []Record
	// Damaged counts the lines that are no record, such as one that a crash tore.
	Damaged int
}

// Read returns the records that wanted accepts. A repository without a log has none.
func Read(dir state.Dir, wanted func(Record) bool) (Log, error) {
	file, err := os.Open(dir.Path(logFile))
	if errors.Is(err, fs.ErrNotExist) {
		return Log{}, nil
	}
	if err != nil {
		return Log{}, fmt.Errorf("cannot read the log: %w", err)
	}
	defer file.Close()
	log, err := parse(file, wanted)
	if err != nil {
		return Log{}, fmt.Errorf("cannot read %s: %w", file.Name(), err)
	}
	return log, nil
}

func parse(r io.Reader, wanted func(Record) bool) (Log, error) {
	var log Log
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadBytes('\n')
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return Log{}, err
		}
		var record Record
		switch malformed := json.Unmarshal(line, &record); {
		case len(bytes.TrimSpace(line)) == 0:
		case record.Version > Version:
			return Log{}, fmt.Errorf("it holds format %d, and this release of guard knows only %d", record.Version, Version)
		case malformed != nil || record.Version < 1:
			log.Damaged++
		case wanted(record):
			log.Records = append(log.Records, record)
		}
		if last {
			slices.Reverse(log.Records)
			return log, nil
		}
	}
}
