package shell

import (
	"strings"
	"testing"
)

func FuzzMakefile(f *testing.F) {
	f.Add("A := b\n.PHONY: all\nall b: c \\\n d; rm x\n\t@-rm y\nall: e\n")
	f.Fuzz(func(t *testing.T, makefile string) {
		rules, first := parseMakefile(makefile)
		if first != "" && rules[first] == nil {
			t.Fatalf("the first target of %q, %q, has no rule", makefile, first)
		}
		joined := strings.ReplaceAll(makefile, "\\\n", " ")
		for target, rule := range rules {
			// Rules that share targets must not multiply each other's lines.
			if len(rule.recipe)+len(rule.prerequisites) > len(makefile)*maxCalls {
				t.Fatalf("%q has %d lines in %q", target, len(rule.recipe), makefile)
			}
			for _, line := range rule.recipe {
				if !strings.Contains(joined, line) || strings.Contains(strings.TrimSuffix(line, "\n"), "\n") {
					t.Fatalf("%q is no line of %q", line, makefile)
				}
			}
		}
	})
}
