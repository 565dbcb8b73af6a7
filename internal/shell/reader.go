package shell

import (
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// reader follows a command as a shell would, and takes every branch that it cannot rule out.
type reader struct {
	script   Script
	deadline time.Time
	depth    int
	words    int
	// files holds what the command has written to files so far.
	files map[string]output
	// changed says that some call so far may have changed files, so that what is missing now may exist by then.
	changed bool
}

type status int

const (
	unsure status = iota
	succeeded
	failed
)

// result is what is known of a command's end. The zero value knows nothing.
type result struct {
	status status
	out    output
}

func silent(s status) result { return result{s, literal("")} }

// spent reports whether a limit has been reached.
func (r *reader) spent() bool {
	spent := r.depth > maxDepth || len(r.script.Calls) >= maxCalls || r.words > maxWords || time.Now().After(r.deadline)
	r.script.partial = r.script.partial || spent
	return spent
}

// code reads text as shell code.
func (r *reader) code(s *scope, text string) result {
	var res result
	file, parsed := parse(text)
	if parsed {
		res = r.list(s, file.Stmts)
	}
	if !parsed || r.spent() {
		r.script.partial = true
		r.script.unreadCode = append(r.script.unreadCode, unreadCode{text, s.dir})
	}
	return res
}

// parse tries zsh as well, which is the shell that agents get on macOS.
func parse(text string) (*syntax.File, bool) {
	if len(text) > maxCode || mostOpen(text) > maxOpen {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		file, err = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(text), "")
	}
	return file, err == nil
}

// mostOpen returns the most parentheses that are open at once. In arithmetic, each takes the parser kilobytes of stack.
func mostOpen(text string) (most int) {
	open := 0
	for _, c := range []byte(text) {
		switch c {
		case '(':
			open++
			most = max(most, open)
		case ')':
			open = max(open-1, 0)
		}
	}
	return most
}

func (r *reader) list(s *scope, statements []*syntax.Stmt) result {
	last := succeeded
	var outputs []output
	for _, statement := range statements {
		res := r.statement(s, statement)
		last = res.status
		outputs = append(outputs, res.out)
		if _, isCall := statement.Cmd.(*syntax.CallExpr); isCall && s.errExit && last == failed && !s.conditional {
			s.exited = true
		}
	}
	return result{last, concat(outputs...)}
}

func (r *reader) statement(s *scope, statement *syntax.Stmt) result {
	if s.exited {
		return silent(unsure)
	}
	r.depth++
	defer func(stdin output) { r.depth, s.stdin = r.depth-1, stdin }(s.stdin)
	if r.spent() {
		return result{}
	}
	if statement.Background {
		s = s.subshell()
	}
	target := r.redirect(s, statement.Redirs)
	res := r.command(s, statement.Cmd)
	if target != "" {
		r.files[target] = res.out
		res.out = literal("")
	}
	if statement.Negated || statement.Background {
		res.status = unsure
	}
	return res
}

// redirect notes a statement's redirections, and returns the file that its output replaces, if any.
func (r *reader) redirect(s *scope, redirects []*syntax.Redirect) (target string) {
	for _, redirect := range redirects {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			s.stdin = literal(r.hereDocument(s, redirect))
		case syntax.WordHdoc:
			s.stdin = literal(r.value(s, redirect.Word, expand.Literal) + "\n")
		case syntax.RdrIn, syntax.DplIn:
			s.stdin = r.file(resolve(s.dir, r.value(s, redirect.Word, expand.Literal)))
		default:
			for _, word := range r.fields(s, redirect.Word) {
				if strings.HasPrefix(word, "/dev/") && !strings.HasPrefix(word, "/dev/shm/") ||
					redirect.Op == syntax.DplOut && strings.Trim(word, "0123456789-") == "" {
					continue
				}
				path := resolve(s.dir, word)
				r.script.written = append(r.script.written, path)
				r.files[path] = nil
				if redirect.Op == syntax.RdrOut && redirect.N == nil {
					target = path
				}
			}
		}
	}
	return target
}

func (r *reader) command(s *scope, command syntax.Command) result {
	switch c := command.(type) {
	case *syntax.CallExpr:
		return r.simple(s, c)
	case *syntax.BinaryCmd:
		return r.binary(s, c)
	case *syntax.Block:
		return r.list(s, c.Stmts)
	case *syntax.Subshell:
		return r.list(s.subshell(), c.Stmts)
	case *syntax.IfClause:
		r.ifClause(s, c)
	case *syntax.ForClause:
		r.forClause(s, c)
	case *syntax.WhileClause:
		r.whileClause(s, c)
	case *syntax.CaseClause:
		r.value(s, c.Word, expand.Literal)
		for _, item := range c.Items {
			r.perhaps(s, item.Stmts...)
		}
	case *syntax.FuncDecl:
		return r.function(s, c)
	case *syntax.DeclClause:
		r.declare(s, c)
		return silent(succeeded)
	case nil:
	default:
		// time, coproc, tests and arithmetic matter only for the statements inside them.
		syntax.Walk(c, func(node syntax.Node) bool {
			statement, isStatement := node.(*syntax.Stmt)
			if isStatement {
				r.statement(s.subshell(), statement)
			}
			return !isStatement
		})
	}
	return result{}
}

func (r *reader) simple(s *scope, c *syntax.CallExpr) result {
	args := r.fields(s, c.Args...)
	if len(args) > 0 && len(c.Assigns) > 0 {
		s = s.subshell()
	}
	for _, a := range c.Assigns {
		if a.Name == nil {
			continue
		}
		r.assign(s, a)
		if len(args) > 0 {
			s.export(a.Name.Value, s.variables[a.Name.Value].String())
		}
	}
	if len(args) == 0 {
		return silent(unsure)
	}
	if body := s.functions[args[0]]; body != nil {
		return r.callFunction(s, body, args[1:])
	}
	return r.run(s, args)
}

// function declares a function. One without a name runs at once.
func (r *reader) function(s *scope, f *syntax.FuncDecl) result {
	names := namesOf(f.Name, f.Names)
	if len(names) == 0 {
		return r.callFunction(s, f.Body, r.fields(s, f.Args...))
	}
	for _, name := range names {
		s.functions[name] = f.Body
	}
	return silent(succeeded)
}

func (r *reader) callFunction(s *scope, body *syntax.Stmt, args []string) result {
	defer func(params []string) { s.params = params }(s.params)
	s.params = append([]string{s.params[0]}, args...)
	return r.statement(s, body)
}
