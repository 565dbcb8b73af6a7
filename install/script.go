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
const header = "#!/bin/sh\n# Written by guard install, checksum %08x. Do not edit: guard uninstall removes it.\n"

var headerLine = regexp.MustCompile(`(?m)^# Written by guard install, checksum [0-9a-f]{8}\..*\n`)

func sealed(body string) string { return fmt.Sprintf(header, crc32.ChecksumIEEE([]byte(body))) + body }

func (f file) isShim() bool { return f.isRegular() && headerLine.MatchString(f.data) }

func (f file) isEditedShim() bool {
	return f.isShim() && f.data != sealed(f.data[headerLine.FindStringIndex(f.data)[1]:])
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
[ -x "$chained/EVENT" ] || exit 0
for path in "$hooks"/*; do
	name=${path##*/}
	case $name in *` + sampleSuffix + `) continue ;; esac
	[ -e "$chained/$name" ] || [ -h "$chained/$name" ] || ln -s "../${hooks##*/}/$name" "$chained/$name" 2>/dev/null
done
replay | "$chained/EVENT" "$@"
`

// runLFS ends a pre-push shim that has taken nobody's place.
const runLFS = `# git-lfs adds its hook only where there is none. Without it a push would leave the large files behind.
dir=${GIT_DIR:-.git}
[ ! -f "$dir/commondir" ] || dir=$dir/../..
[ -d "$dir/lfs/objects" ] && command -v git-lfs >/dev/null || guard_hook "$@"
` + guardFirst + `replay | git lfs pre-push "$@"
`

// script returns the shim for a hook. Unless another hook has to run as well, it starts no process of its own.
func script(hook shim.Hook, binary string, chained bool) string {
	function := "guard_hook() {\n" + hook.Script(binary) + "}\n"
	switch {
	case chained:
		return sealed(function + guardFirst + strings.ReplaceAll(runChained, "EVENT", hook.Event()))
	case hook == shim.PrePush:
		return sealed(function + runLFS)
	default:
		return sealed(hook.Script(binary))
	}
}
