package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var shells = []string{"sh", "bash", "dash", "zsh", "ksh", "ash", "mksh"}

// run reads one command whose words have been expanded.
func (r *reader) run(s *scope, words []string) result {
	r.depth++
	defer func() { r.depth-- }()
	if len(words) == 0 || r.spent() {
		return result{}
	}
	if res, isBuiltin := r.builtin(s, words[0], words[1:]); isBuiltin {
		return res
	}
	program, args := filepath.Base(words[0]), words[1:]
	if options, operands, isWrapper := wrapper(program); isWrapper {
		return r.wrapped(s, program, args, options, operands)
	}
	switch {
	case slices.Contains(shells, program):
		return r.shell(s, args)
	case program == "xargs":
		r.xargs(s, args)
		return result{}
	case program == "find":
		return r.find(s, args)
	}
	call := Call{Dir: s.dir, Env: s.env, Program: program, Args: args, Written: r.script.written, Doubtful: s.isDoubtful()}
	r.script.Calls = append(r.script.Calls, call)
	if !call.OnlyReads() {
		r.changed = true
		r.follow(s, call, words[0])
	}
	return result{out: r.printed(s, call)}
}

// wrapper describes a program that runs its arguments: its options, and how many operands come before the command.
func wrapper(program string) (options string, operands int, ok bool) {
	switch program {
	case "command", "builtin", "nohup", "setsid", "busybox", "chronic", "unbuffer", "noglob", "nocorrect":
		return "", 0, true
	case "env":
		return "-u= --unset= -C= --chdir= -S= --split-string= --ignore-environment", 0, true
	case "sudo", "doas":
		return "-u= --user= -g= --group= -p= --prompt= -C= -D= --chdir= -h= -r= -t= -T=", 0, true
	case "exec":
		return "-a=", 0, true
	case "time":
		return "-f= --format= -o= --output=", 0, true
	case "nice", "ionice":
		return "-n= --adjustment= -c= --class=", 0, true
	case "stdbuf":
		return "-i= -o= -e=", 0, true
	case "caffeinate":
		return "-t= -w=", 0, true
	case "npx", "bunx":
		return "-p= --package=", 0, true
	case "timeout", "gtimeout":
		return "-s= --signal= -k= --kill-after=", 1, true
	case "flock":
		return "-w= --timeout= -E=", 1, true
	}
	return "", 0, false
}

func (r *reader) wrapped(s *scope, program string, args []string, known string, operands int) result {
	options, words, _ := leadingOptions(args, known)
	words = words[min(operands, len(words)):]
	switch program {
	case "command", "builtin":
		if options.Has("-v", "-V") {
			return result{out: literal(strings.Join(words, "\n"))}
		}
		return r.run(s, words)
	case "flock":
		if len(words) > 0 && words[0] == "-c" {
			return r.shell(s, words)
		}
	case "env", "sudo":
		s = s.child()
		words = s.prepare(program, options, words)
	}
	return r.run(s.child(), words)
}

// prepare does what env and sudo do before they run a command, and returns the command.
func (s *scope) prepare(program string, options Options, words []string) []string {
	chdir := "-D"
	if program == "env" {
		chdir = "-C"
		if options.Has("-i", "--ignore-environment") {
			s.env = nil
		}
		s.env = s.env.Without(options.Values("-u", "--unset")...)
		words = append(strings.Fields(strings.Join(options.Values("-S", "--split-string"), " ")), words...)
	}
	for _, dir := range options.Values(chdir, "--chdir") {
		s.dir = enter(s.dir, dir)
	}
	for ; len(words) > 0; words = words[1:] {
		name, value, assigns := strings.Cut(words[0], "=")
		if !assigns || !syntax.ValidName(name) {
			break
		}
		s.export(name, value)
	}
	return words
}

// shell reads what a new shell would: the text after -c, a file, or its input.
func (r *reader) shell(s *scope, args []string) result {
	options, operands, _ := leadingOptions(args, "-o= -O= --rcfile= --init-file=")
	child := s.child()
	child.errExit = options.Has("-e")
	child.dotGlob = slices.Contains(options.Values("-O"), "dotglob")
	switch {
	case options.Has("-n", "--version", "--help"):
		return result{}
	case len(operands) == 0 || options.Has("-s"):
		child.params = append(child.params, operands...)
		child.stdin = nil
		return r.code(child, s.stdin.text())
	case options.Has("-c"):
		if len(operands) > 1 {
			child.params = operands[1:]
		}
		return r.code(child, operands[0])
	}
	child.params = operands
	child.inFile = true
	return r.code(child, r.file(resolve(s.dir, operands[0])).text())
}

func (r *reader) xargs(s *scope, args []string) {
	options, words, _ := leadingOptions(args, "-I= -n= -P= -L= -s= -d= -a= -E= --max-args= --max-procs= --delimiter= --arg-file= --null")
	if len(words) == 0 || (Call{Program: words[0], Args: words[1:]}).OnlyReads() {
		return
	}
	placeholders, items := options.Values("-I"), s.stdin.lines()
	switch {
	case options.Has("-a", "--arg-file"):
		items = []string{unknown}
	case len(placeholders) == 0 && !options.Has("-0", "--null", "-d", "--delimiter"):
		items = strings.Fields(strings.Join(items, " "))
	}
	if len(placeholders) > 0 {
		r.runEach(s, words, placeholders[0], items)
	} else {
		r.words += len(items)
		r.run(s.child(), slices.Concat(words, items))
	}
}

// runEach reads a command once for each item, which takes the place of the placeholder.
func (r *reader) runEach(s *scope, template []string, placeholder string, items []string) {
	for _, item := range items {
		if r.spent() {
			return
		}
		words := slices.Clone(template)
		for i, word := range words {
			words[i] = unknown
			if strings.Count(word, placeholder)*len(item) < maxText {
				words[i] = strings.ReplaceAll(word, placeholder, item)
			}
		}
		r.run(s.child(), words)
	}
}
