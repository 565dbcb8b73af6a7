package git

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// The fields of /proc/PID/stat, counted from the one after the program's name.
const (
	parentField = 1
	startField  = 19
)

func readProcess(pid int) (process, bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return process{}, false
	}
	// The name is in brackets and may hold spaces and brackets itself.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startField {
		return process{}, false
	}
	parent, err := strconv.Atoi(fields[parentField])
	if err != nil {
		return process{}, false
	}
	cmdline, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	argv := strings.Split(strings.TrimSuffix(string(cmdline), "\x00"), "\x00")
	return process{parent: parent, started: fields[startField], program: fmt.Sprintf("/proc/%d/exe", pid), argv: argv}, err == nil
}

// initialEnv returns the environment with which a process was started.
func initialEnv(pid int) (_ Env, known bool) {
	entries, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return strings.Split(string(entries), "\x00"), err == nil
}
