// Package oracle makes up histories for tests, and says of each whether guard must prove that a branch has landed,
// must refuse it, or may do either. It ships in no binary, shares no code with guard, and is no promise to importers.
//
// It needs neither a diff nor rename detection. A file keeps its identity wherever it moves, and is a fixed row of
// parts: its directory, its name, its mode and a few lines. Each edit writes a marker that no other edit writes.
package oracle
