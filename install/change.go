package install

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"guard.example/guard/install/internal/gitconfig"
	"guard.example/guard/install/internal/hookdir"
	"guard.example/guard/install/internal/record"
	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/state"
)

// changeBuilder makes a Change. A target declares what it wants, with the methods here or with those of the file plan,
// and finish withdraws whatever else the last install left. An uninstall declares nothing.
type changeBuilder struct {
	*fsplan.Plan
	change Change
	// home is the directory of the record.
	home state.Dir
	// had is the record of the last install, and wants that of this one.
	had, wants record.Record
	// role picks the hooks.
	role shim.Role
	// scriptsDir holds the scripts of config hooks, if the subject can have any, and scripts are those that it wants.
	scriptsDir string
	scripts    []shim.Hook
	// own are the directories that are the subject's for certain, and foreign those known to be another install's.
	own, foreign []string
}

// newChange starts a change to something whose record is in home.
func newChange(subject string, home state.Dir, r shim.Role) *changeBuilder {
	b := &changeBuilder{Plan: fsplan.New(), home: home, role: r, wants: record.Record{Role: r}}
	if r == shim.ReceivingClone {
		b.wants.Role = shim.Clone
	}
	b.change = Change{Subject: subject, base: b.base()}
	b.own = []string{b.base()}
	var err error
	if b.had, err = record.Decode(b.Read(b.recordPath()).Data, b.base()); err != nil {
		b.Fail(fmt.Errorf("cannot read %s: %w", b.recordPath(), err))
	}
	return b
}

// newLoggedChange starts a change to a git directory, or to a forge's git home, that is logged beside its record.
// It looks in the usual places even if the record has been lost.
func newLoggedChange(subject, base, configFile string, r shim.Role) *changeBuilder {
	b := newChange(subject, state.In(base), r)
	b.change.log = b.home
	b.scriptsDir = filepath.Join(base, shim.ScriptsDir)
	if !b.Read(string(b.home)).Exists {
		b.AssumeDir(string(b.home)) // Package state makes it, and the log keeps it for good.
	}
	b.had.Configs = with(b.had.Configs, fspath.Resolve(configFile))
	return b
}

func (b *changeBuilder) recordPath() string { return b.home.Path(shim.RecordFile) }

func (b *changeBuilder) base() string { return filepath.Dir(string(b.home)) }

func (b *changeBuilder) hookDir(path string) hookdir.Dir {
	return hookdir.Dir{Plan: b.Plan, Path: path, Role: b.role}
}

// wantShims declares the role's shims in a hooks directory.
func (b *changeBuilder) wantShims(dir, binary string) {
	b.wants.Hooks = with(b.wants.Hooks, dir)
	b.hookDir(dir).Install(binary)
}

// wantDropIn declares a server's shims in a hooks directory whose pre-receive is a forge's.
func (b *changeBuilder) wantDropIn(dir, binary string) {
	b.wants.Hooks = with(b.wants.Hooks, dir)
	b.wants.DropIns = with(b.wants.DropIns, hookdir.DropInPath(dir))
	b.hookDir(dir).InstallBesideDispatcher(binary)
}

// wantScripts declares the scripts of the role's config hooks, and returns the settings that read them by command.
func (b *changeBuilder) wantScripts(binary string, command func(event string) string, seen git.Config) []gitconfig.Setting {
	b.scripts = b.role.Hooks()
	b.hookDir(b.scriptsDir).InstallScripts(binary)
	return gitconfig.Hooks(b.role, command, seen)
}

// wantConfig declares all of guard's lines in a config file. seen is what git reads now, from this file and others.
func (b *changeBuilder) wantConfig(path string, seen git.Config, settings ...gitconfig.Setting) {
	path = fspath.Resolve(path) // As git does, write through a link.
	b.wants.Configs = with(b.wants.Configs, path)
	gitconfig.Set(b.Plan, path, seen, settings...)
}

// repairKeeping plans the repairs without which the repository could keep no tips.
func (b *changeBuilder) repairKeeping(repo *git.Repo) {
	for _, fault := range keep.Faults(repo) {
		if fault.Repair == nil {
			continue
		}
		b.Repair(fault.Path, fault.Action, fault.Repair)
		if fault.Path == string(b.home) {
			b.AssumeDir(fault.Path)
		}
	}
}

// noteSettings warns of a settings file that cannot be read. That is no reason to hold back the hooks, but they will
// refuse much that the user expects to work.
func (b *changeBuilder) noteSettings(ctx context.Context, repo *git.Repo) {
	if warning, err := verify.ReadSettings(ctx, repo, b.role); err != nil {
		b.Note(fmt.Sprintf("%v; until that is mended, guard refuses every change that needs a proof", err))
	} else if warning != "" {
		b.Note(warning + ", and protects nothing")
	}
}

// finish completes the change. The new comes before the old goes, so that a killed run never leaves guard off.
func (b *changeBuilder) finish() (Change, error) {
	if b.had.Role != "" && b.had.Role != b.wants.Role {
		return Change{}, fmt.Errorf("%s is guarded as a %s, and this command is for a %s", b.change.Subject, b.had.Role, b.wants.Role)
	}
	b.had.Made = slices.DeleteFunc(b.had.Made, b.isForeign)
	for _, dir := range without(b.had.Hooks, b.wants.Hooks...) {
		b.hookDir(dir).Withdraw()
	}
	for _, path := range without(b.had.DropIns, b.wants.DropIns...) {
		b.hookDir(filepath.Dir(filepath.Dir(path))).WithdrawDropIn()
	}
	for _, path := range without(b.had.Configs, b.wants.Configs...) {
		gitconfig.Withdraw(b.Plan, path)
	}
	if b.scriptsDir != "" {
		b.hookDir(b.scriptsDir).WithdrawScripts(b.scripts)
	}
	if b.wants.Empty() {
		b.change.surface = audit.Uninstall
		b.Remove(b.recordPath(), "install record")
		b.RemoveEmpty(b.had.Made...)
	} else {
		b.change.surface = audit.Install
		b.writeRecord()
	}
	steps, err := b.Finish()
	steps = b.ownSteps(steps)
	b.change.Notes = b.Notes
	b.change.steps = steps
	b.change.Steps = make([]Step, len(steps))
	for i, step := range steps {
		b.change.Steps[i] = Step{Action: Action(step.Action), Path: step.Path, What: step.What}
	}
	return b.change, err
}

func (b *changeBuilder) writeRecord() {
	b.MakeDir(string(b.home)) // Now, so that the record lists it as made.
	b.wants.Made = with(b.RemoveEmpty(b.had.Made...), b.Made...)
	content, err := b.wants.Encode(b.base())
	b.Fail(err)
	b.Write(b.recordPath(), "install record", content, 0o644)
	b.MoveFirst(b.recordPath()) // So that uninstall can follow a killed install.
}

// with adds paths to a sorted set.
func with(set []string, paths ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, paths))))
}

// without returns the members of a set that are not among paths.
func without(set []string, paths ...string) []string {
	return slices.DeleteFunc(slices.Clone(set), func(path string) bool { return slices.Contains(paths, path) })
}
