// Package manual holds only tests, which keep the README and the pages under docs/ true.
//
// Every console block is played against real git. The blocks under one heading share a repository, which the section's
// entry in scenes_test.go sets up. In a block:
//
//   - a line that starts with "$ " is a command, and the lines after it are what it prints on a terminal;
//   - "…" on a line of its own stands for any lines, and git's own lines may be left out without it;
//   - ids are made up, but one id must stand for one object, and a later command may use it;
//   - times are made up, and paths under /src, /srv and /usr/local lie in the test's directory.
package manual
