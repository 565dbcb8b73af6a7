package audit

import "guard.example/guard/internal/state"

// Path returns the file to which records are appended.
func Path(dir state.Dir) string { return dir.Path(logFile) }
