// Package soak holds only tests, which try to make guard lose a commit: by random work, races, kills, faults and size.
//
// Each is short by default. For longer runs:
//
//	go test ./internal/soak -timeout 0 -v -run Model -seed 100 -steps 10000 -story-steps 10000
//	go test ./internal/soak -timeout 0 -v -run Race -race-for 5m
//	go test ./internal/soak -timeout 0 -v -run Scale -deletions 100000
//
// The model takes 500 steps in each world, and the next seed for the next world. -parallel says how many run at once.
// Processes with seeds of their own can share a -tally FILE, and a run with -steps 0 logs the sum of that file.
package soak
