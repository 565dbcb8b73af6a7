// Package audit writes and reads the log: one JSON line for each verdict on a destructive change and for each
// mutating command. It is the only user of logrus.
package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sirupsen/logrus"

	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Version is the format of the records that this release writes. Fields may be added without a new version.
const Version = 1

const logFile = "log.jsonl"

// Surface is the hook or command that made a record.
type Surface string

// The surfaces.
const (
	PrePush     Surface = "pre-push"
	PreReceive  Surface = "pre-receive"
	Transaction Surface = "reference-transaction"
	Prune       Surface = "prune"
	Drop        Surface = "drop"
	Push        Surface = "push"
	Restore     Surface = "restore"
	WorkTree    Surface = "worktree"
	Install     Surface = "install"
	Uninstall   Surface = "uninstall"
)

// Record is one line of the log.
type Record struct {
	Version   int       `json:"version"`
	Timestamp time.Time `json:"timestamp"`
	Operator  Operator  `json:"operator"`
	Surface   Surface   `json:"surface"`
	// Remote is set if the ref is a remote's. It holds no credentials.
	Remote  string        `json:"remote,omitempty"`
	Ref     proof.RefName `json:"ref"`
	Old     proof.ID      `json:"old"`
	New     proof.ID      `json:"new"`
	Allowed bool          `json:"allowed"`
	// Proof is nil for a refusal, and for a command that changes no ref.
	Proof   *proof.Proof  `json:"proof"`
	Witness proof.RefName `json:"witness,omitempty"`
	// Reason says in words why the change was refused.
	Reason     string `json:"reason,omitempty"`
	Reversible bool   `json:"reversible"`
	// Kept lists the tips that were kept, and Wrapper the commit that holds them.
	Kept    []proof.ID `json:"kept"`
	Wrapper proof.ID   `json:"wrapper,omitempty"`
	// WorkTree is set if the ref went with that work tree.
	WorkTree string `json:"work_tree,omitempty"`
	// Change is set if the outcome was open when the record was written. The first release set none.
	Change Change `json:"change,omitempty"`
	// Applied says whether the ref then moved, and is nil if that is not known. It is not stored: [Read] works it out.
	Applied *bool `json:"applied"`
}

func (r Record) fields() logrus.Fields {
	fields := logrus.Fields{
		"version": Version, "operator": r.Operator, "ref": r.Ref, "old": r.Old, "new": r.New,
		"allowed": r.Allowed, "proof": r.Proof, "reversible": r.Reversible, "kept": append([]proof.ID{}, r.Kept...),
	}
	if r.Witness != "" {
		fields["witness"] = r.Witness
	}
	for name, value := range map[string]string{
		"remote": r.Remote, "reason": r.Reason, "wrapper": string(r.Wrapper), "work_tree": r.WorkTree, "change": string(r.Change),
	} {
		if value != "" {
			fields[name] = value
		}
	}
	return fields
}

// Append adds records to the log in one write, stamped with the present time.
func Append(ctx context.Context, dir state.Dir, records ...Record) error {
	lines, err := format(records, time.Now())
	if err == nil {
		err = write(ctx, dir, logFile, lines)
	}
	if err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	return nil
}

// format calls logrus's formatter itself, because a logrus.Logger only prints its write errors.
func format(records []Record, now time.Time) ([]byte, error) {
	formatter := &logrus.JSONFormatter{
		TimestampFormat:   "2006-01-02T15:04:05.000Z07:00",
		DisableHTMLEscape: true,
		FieldMap:          logrus.FieldMap{logrus.FieldKeyTime: "timestamp", logrus.FieldKeyMsg: "surface"},
	}
	var lines bytes.Buffer
	for _, r := range records {
		entry := &logrus.Entry{Time: now.UTC(), Level: logrus.InfoLevel, Message: string(r.Surface), Data: r.fields(), Buffer: &lines}
		if !r.Allowed {
			entry.Level = logrus.WarnLevel
		}
		if _, err := formatter.Format(entry); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}

func write(ctx context.Context, dir state.Dir, name string, lines []byte) error {
	file, err := dir.Lock(ctx, name)
	if err != nil {
		return err
	}
	if endsMidLine(file) {
		lines = append([]byte{'\n'}, lines...)
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// endsMidLine reports whether a writer died in the middle of the last line, which would swallow the next one.
func endsMidLine(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return err != nil
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err != nil || last[0] != '\n'
}

// Path returns the file to which records are appended.
func Path(dir state.Dir) string { return dir.Path(logFile) }
