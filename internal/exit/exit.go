// Package exit holds the exit codes, which are a contract, for commands and hooks alike.
package exit

// Status is a process's exit status.
type Status int

// The exit codes.
const (
	Done Status = iota
	// Refused also stands for "not covered".
	Refused
	// Usage also stands for malformed input and for "consent needed".
	Usage
	// Failed means that guard could not look or act.
	Failed
	Busy
)
