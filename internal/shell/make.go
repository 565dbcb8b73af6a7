package shell

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// makeDirective matches what leaves it open which recipes run, and where. So do most options, such as -n.
var makeDirective = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^ *(ifn?(eq|def)|define|\.ONESHELL)\b`) })

// makeVariable matches the use of a variable, and an escaped dollar sign.
var makeVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\$|\$[({]\w+[)}]`) })

// makeTargets reads the recipes of the targets and of their prerequisites. It knows only rules that are written out.
func (r *reader) makeTargets(s *scope, args []string) {
	options, targets := ParseOptions(args, "-C= --directory= -f= --file=")
	for _, dir := range options.Values("-C", "--directory") {
		s.dir = enter(s.dir, dir)
	}
	makefile := unknown
	for _, name := range append(options.Values("-f", "--file"), "GNUmakefile", "makefile", "Makefile") {
		if makefile == unknown {
			makefile = r.file(resolve(s.dir, name)).text()
		}
	}
	rules, first := parseMakefile(makefile)
	s.doubtful = s.doubtful || makeDirective().MatchString(makefile) || slices.ContainsFunc(options, func(o Option) bool {
		return !oneOf(o.Name, "-C", "--directory", "-f", "--file", "-s", "-k", "-j")
	})
	if !slices.ContainsFunc(targets, func(target string) bool { return rules[target] != nil }) {
		s.doubtful = s.doubtful || len(targets) > 0
		targets = append(targets, first)
	}
	for ; len(targets) > 0 && !r.spent(); targets = targets[1:] {
		rule := rules[targets[0]]
		if rule == nil {
			continue
		}
		delete(rules, targets[0])
		targets = append(targets, rule.prerequisites...)
		_, err := os.Lstat(resolve(s.dir, targets[0]))
		s.doubtful = s.doubtful || err == nil // The file may be up to date.
		for _, line := range rule.recipe {
			sub := s.subshell()
			sub.doubtful = sub.doubtful || strings.Contains(strings.ReplaceAll(line, "$$", ""), "$")
			r.code(sub, makeVariable().ReplaceAllStringFunc(line, func(use string) string {
				if use == "$$" {
					return "$"
				}
				return strings.ToLower(strings.Trim(use, "$(){}")) // $(RM), $(GIT) and $(MAKE) are named after what they hold.
			}))
		}
	}
}

type rule struct {
	prerequisites, recipe []string
}

func parseMakefile(text string) (rules map[string]*rule, first string) {
	rules = map[string]*rule{}
	current := &rule{}
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		if strings.HasPrefix(line, "\t") {
			current.recipe = append(current.recipe, strings.TrimLeft(line, "\t @+-"))
			continue
		}
		targets, rest, isRule := strings.Cut(line, ":")
		if !isRule || strings.ContainsAny(targets, "=#") || strings.HasPrefix(rest, "=") {
			continue
		}
		prerequisites, recipe, _ := strings.Cut(rest, ";")
		current = &rule{prerequisites: strings.Fields(prerequisites), recipe: []string{recipe}}
		for target := range strings.FieldsSeq(targets) {
			if earlier := rules[target]; earlier != nil && earlier != current && len(earlier.recipe)+len(earlier.prerequisites) < maxCalls {
				current.prerequisites = append(current.prerequisites, earlier.prerequisites...)
				current.recipe = append(current.recipe, earlier.recipe...)
			}
			rules[target] = current
			if first == "" && !strings.HasPrefix(target, ".") {
				first = target
			}
		}
	}
	return rules, first
}
