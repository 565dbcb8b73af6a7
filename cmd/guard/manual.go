//go:build manual

package main

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"guard.example/guard/internal/cli"
)

// main writes the manual pages into the folder that it is given. The tag keeps their libraries out of the real binary.
func main() {
	s := &session{console: &cli.Console{}}
	header := &doc.GenManHeader{Section: "1", Source: "guard", Manual: "guard manual"}
	if err := doc.GenManTree(s.app().Tree(), header, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
