// Package soak holds only tests, which try to make guard lose a commit: by random work, races, kills, faults and size.
//
// Each is short by default. For longer runs:
//
//	go test ./internal/soak -timeout 0 -v -run Model -seed 100 -steps 10000 -story-steps 10000
//	go test ./internal/soak -timeout 0 -v -run Race -race-for 5m
//	go test ./internal/soak -timeout 0 -v -run Scale -deletions 100000
package soak
