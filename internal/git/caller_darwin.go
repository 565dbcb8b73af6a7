package git

import (
	"encoding/binary"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func readProcess(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	// kern.procargs2 holds argc, the program's path, padding, the arguments and then the environment.
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return process{}, false
	}
	argc := int(binary.NativeEndian.Uint32(raw))
	program, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	argv := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	started := strconv.FormatInt(info.Proc.P_starttime.Nano(), 10)
	return process{parent: int(info.Eproc.Ppid), started: started, program: program, argv: argv[:min(argc, len(argv))]}, true
}

// initialEnv knows nothing here: macOS shows the environment of its own programs as empty.
func initialEnv(int) (_ Env, known bool) { return nil, false }
