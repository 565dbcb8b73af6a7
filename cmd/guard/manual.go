//go:build manual

// With this tag, guard writes the manual pages into a given directory. The tag keeps their libraries out of the binary.
package main

import (
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"guard.example/guard/internal/cli"
	"guard.example/guard/internal/command"
)

func main() {
	app := cli.App{Program: command.Process{}.Program()}
	header := &doc.GenManHeader{Section: "1", Source: "guard", Manual: "guard manual"}
	if err := doc.GenManTree(app.Tree(), header, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
