package hookdir

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"sync"

	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
)

// header opens every shim. The checksum covers the rest, and tells a shim that somebody has edited from an old one.
// lefthook overwrites any file that has its name in capitals, so no shim may mention it.
const header = shebangLine + "# Written by guard install, checksum %08x. Do not edit: guard uninstall removes it.\n"

const (
	shebangLine  = "#!/bin/sh\n"
	wasEdited    = "guard's hook had been edited"
	callHook     = " && guard_hook"
	openFunction = "guard_hook() {\n"
	// endLine ends guard's part of a shim to which others have added lines.
	endLine = "# Lines below this one are not guard's. They run after it, and guard install keeps them.\n"
)

var headerLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^# Written by guard install, checksum ([0-9a-f]{8})\..*\n`)
})

func withHeader(body string) string {
	return fmt.Sprintf(header, crc32.ChecksumIEEE([]byte(body))) + body
}

// IsShim reports whether guard wrote the file, in any release.
func IsShim(f fsplan.File) bool { return f.IsRegular() && headerLine().MatchString(f.Data) }

// IsEditedShim reports whether the file is a shim whose own part has changed since guard wrote it.
func IsEditedShim(f fsplan.File) bool {
	own, _, hasEnd := strings.Cut(f.Data, endLine)
	if hasEnd {
		own += endLine
	}
	at := headerLine().FindStringIndex(own)
	return IsShim(f) && (at == nil || own != withHeader(own[at[1]:]))
}

// guardFirst runs guard and leaves replay to feed whatever runs next. The dot saves the input's last newline.
const guardFirst = `input=$(cat; echo .)
replay() { printf %s "${input%.}" 2>/dev/null; }
replay | guard_hook "$@" || exit
`

// runChained ends a shim that has taken another hook's place. EVENT stands for the hook's name.
const runChained = `# The hook that was here runs under its own name, among links to the files that were its neighbours.
hooks=$(CDPATH='' cd -P -- "${0%/*}" && pwd) || exit
chained=$hooks` + ChainedSuffix + `
[ ! -x "$chained/EVENT" ] || for path in "$hooks"/*; do
	name=${path##*/}
	case $name in *` + SampleSuffix + `) continue ;; esac
	[ -e "$chained/$name" ] || [ -h "$chained/$name" ] || ln -s "../${hooks##*/}/$name" "$chained/$name" 2>/dev/null
done
[ ! -x "$chained/EVENT" ] || replay | "$chained/EVENT" "$@" || exit
`

// findLFS and runLFS are for a pre-push shim that has taken nobody's place.
const findLFS = `# git-lfs adds its hook only where there is none. Without it a push would leave the large files behind.
dir=${GIT_DIR:-.git}
[ ! -f "$dir/commondir" ] || dir=$dir/../..
uses_lfs() { [ -d "$dir/lfs/objects" ] && command -v git-lfs >/dev/null; }
`

const runLFS = `replay | git lfs pre-push "$@" || exit
`

// feedAdded gives git's input to the lines that others have added.
const feedAdded = `[ "$input" = . ] || exec <<INPUT
${input%?.}
INPUT
` + endLine

// script returns the shim for a hook, followed by the lines that others have added to it.
// Unless something else has to run as well, it starts no process of its own.
func script(hook shim.Hook, binary string, chained bool, added string) string {
	body := openFunction + hook.Script(binary) + "}\n"
	switch {
	case chained:
		body += guardFirst + strings.ReplaceAll(runChained, "EVENT", hook.Event())
	case hook == shim.PrePush && added == "":
		body += findLFS + "uses_lfs || guard_hook \"$@\"\n" + guardFirst + runLFS
	case hook == shim.PrePush && !strings.Contains(added, "lfs pre-push"):
		body += findLFS + guardFirst + "! uses_lfs || " + runLFS
	case added != "":
		body += guardFirst
	default:
		body = hook.Script(binary)
	}
	if added != "" {
		body += feedAdded
	}
	return withHeader(body) + added
}

// CommandInRepository returns the command of a config hook whose script is in the repository's shim.ScriptsDir.
//
// A config hook reads its script into the shell that git has started anyway, which saves a process. It then calls the
// function that the script defines, so that a missing or empty script is a refusal.
//
// The command holds no double quote, backslash, semicolon or number sign, which some libraries damage when they rewrite
// git's config. That is why it turns globs and word splitting off, where a script would quote.
func CommandInRepository(event string) string {
	return `set -f && IFS= dir=${GIT_COMMON_DIR:-${GIT_DIR:-.git}} && test ! -f $dir/commondir || dir=$dir/../.. && . $dir/` +
		shim.ScriptsDir + "/" + event + callHook
}

// Command is CommandInRepository for a script that stays in this directory, whichever repository runs it.
func (d Dir) Command(event string) string { return ". " + text.Quote(d.Path) + "/" + event + callHook }

// ReadsScript reports whether a config hook's command is one that Command returns, for whichever directory.
func ReadsScript(command string) bool {
	return strings.HasPrefix(command, ". ") && strings.HasSuffix(command, callHook)
}

// InstallScripts plans the scripts that the role's config hooks read.
func (d Dir) InstallScripts(binary string) {
	for _, hook := range d.Role.Hooks() {
		d.saveIfEdited(hook.Event())
		script := withHeader(openFunction + "unset IFS; set +f\n" + hook.Script(binary) + "}\n")
		d.Plan.Write(d.path(hook.Event()), hook.Event()+" hook", script, 0o644)
	}
}

// WithdrawScripts removes all scripts, except those of the given hooks, and then the directory if it is empty.
func (d Dir) WithdrawScripts(except []shim.Hook) {
	for _, event := range [...]string{shim.PrePush.Event(), shim.PreReceive.Event(), shim.CloneTransaction.Event()} {
		if !slices.ContainsFunc(except, func(hook shim.Hook) bool { return hook.Event() == event }) {
			d.saveIfEdited(event)
			d.Plan.Remove(d.path(event), "guard's "+event+" hook")
		}
	}
	d.Plan.RemoveEmpty(d.Path)
}

func (d Dir) saveIfEdited(event string) {
	if f := d.Plan.Read(d.path(event)); IsEditedShim(f) {
		d.save(event, f, wasEdited)
	}
}
