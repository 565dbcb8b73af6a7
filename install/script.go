package install

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"

	"guard.example/guard/internal/shim"
)

// header opens every shim. The checksum covers the rest, and tells a shim that somebody has edited from an old one.
// lefthook overwrites any file that has its name in capitals, so no shim may mention it.
const header = shebangLine + "# Written by guard install, checksum %08x. Do not edit: guard uninstall removes it.\n"

const (
	shebangLine  = "#!/bin/sh\n"
	openFunction = "guard_hook() {\n"
	// endLine ends guard's part of a shim to which others have added lines.
	endLine = "# Lines below this one are not guard's. They run after it, and guard install keeps them.\n"
)

var headerLine = regexp.MustCompile(`(?m)^# Written by guard install, checksum ([0-9a-f]{8})\..*\n`)

func sealed(body string) string { return fmt.Sprintf(header, crc32.ChecksumIEEE([]byte(body))) + body }

func (f file) isShim() bool { return f.isRegular() && headerLine.MatchString(f.data) }

func (f file) isEditedShim() bool {
	own, _, hasEnd := strings.Cut(f.data, endLine)
	if hasEnd {
		own += endLine
	}
	at := headerLine.FindStringIndex(own)
	return f.isShim() && (at == nil || own != sealed(own[at[1]:]))
}

// guardFirst runs guard and leaves replay to feed whatever runs next. The dot saves the input's last newline.
const guardFirst = `input=$(cat; echo .)
replay() { printf %s "${input%.}" 2>/dev/null; }
replay | guard_hook "$@" || exit
`

// runChained ends a shim that has taken another hook's place. EVENT stands for the hook's name.
const runChained = `# The hook that was here runs under its own name, among links to the files that were its neighbours.
hooks=$(CDPATH='' cd -P -- "${0%/*}" && pwd) || exit
chained=$hooks` + chainedSuffix + `
[ ! -x "$chained/EVENT" ] || for path in "$hooks"/*; do
	name=${path##*/}
	case $name in *` + sampleSuffix + `) continue ;; esac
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
	return sealed(body) + added
}
