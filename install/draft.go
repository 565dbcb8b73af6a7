package install

import (
	"fmt"
	"path/filepath"
	"slices"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/state"
)

// draft is a Change in the making. A target declares what it wants with hooks, dropIn and configure, and finish
// withdraws whatever else the last install left. An uninstall declares nothing.
type draft struct {
	sketch
	change Change
	// home is the folder of the record.
	home state.Dir
	// had is the record of the last install, and wants that of this one.
	had, wants record
	// scripts is the directory for the scripts of config hooks, if the subject can have any.
	scripts       string
	wantedScripts []string
	repairs       []Step
}

// newDraft starts a change to something that is no repository, and whose record is in home.
func newDraft(subject string, home state.Dir, r role) *draft {
	d := &draft{sketch: sketch{pending: map[string]file{}, found: map[string]file{}}, home: home, wants: record{Role: r}}
	d.change = Change{Subject: subject, base: d.base()}
	var err error
	if d.had, err = decodeRecord(d.read(d.recordPath()).data, d.base()); err != nil {
		d.fail(fmt.Errorf("cannot read %s: %w", d.recordPath(), err))
	}
	return d
}

// newRepositoryDraft starts a change to a repository. It looks in the usual places even if the record has been lost.
func newRepositoryDraft(subject, commonDir string, r role) *draft {
	d := newDraft(subject, state.In(commonDir), r)
	d.logAtHome()
	d.scripts = filepath.Join(commonDir, scriptsName)
	d.had.Configs = with(d.had.Configs, resolve(filepath.Join(commonDir, "config")))
	d.had.Hooks = with(d.had.Hooks, filepath.Join(commonDir, "hooks"))
	return d
}

// logAtHome has the change logged beside its record.
func (d *draft) logAtHome() {
	d.change.repository = d.home
	if home := string(d.home); !d.read(home).exists {
		d.pending[home] = d.folder(d.base()) // Package state makes it, and the log keeps it for good.
	}
}

func (d *draft) recordPath() string { return d.home.Path(recordFile) }

func (d *draft) base() string { return filepath.Dir(string(d.home)) }

func (d *draft) note(words string) { d.change.Notes = append(d.change.Notes, words) }

// finish completes the change. The new comes before the old goes, so that a killed run never leaves guard off.
func (d *draft) finish() (Change, error) {
	if d.had.Role != "" && d.had.Role != d.wants.Role {
		return Change{}, fmt.Errorf("%s is guarded as a %s, and this command is for a %s", d.change.Subject, d.had.Role, d.wants.Role)
	}
	for _, folder := range without(d.had.Hooks, d.wants.Hooks...) {
		d.withdrawHooks(folder)
	}
	for _, path := range without(d.had.DropIns, d.wants.DropIns...) {
		d.withdrawDropIn(path)
	}
	for _, path := range without(d.had.Configs, d.wants.Configs...) {
		d.editConfig(path, nil)
	}
	d.withdrawScripts()
	if d.wants.empty() {
		d.change.surface = audit.Uninstall
		d.remove(d.recordPath(), "install record")
		d.removeEmpty(d.had.Made)
	} else {
		d.change.surface = audit.Install
		d.writeRecord()
	}
	d.change.Steps = append([]Step{}, slices.Concat(d.repairs, d.steps)...)
	return d.change, d.err
}

// writeRecord puts the record before all other steps, so that uninstall can follow a killed install.
func (d *draft) writeRecord() {
	d.folder(string(d.home))
	d.wants.Made = with(d.removeEmpty(d.had.Made), d.made...)
	content, err := d.wants.encode(d.base())
	d.fail(err)
	d.write(d.recordPath(), "install record", content, 0o644)
	var first, rest []Step
	for _, step := range d.steps {
		if within(d.recordPath(), step.Path) {
			first = append(first, step)
		} else {
			rest = append(rest, step)
		}
	}
	d.steps = slices.Concat(first, rest)
}
