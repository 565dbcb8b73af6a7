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
		r.script.passages = append(r.script.passages, passage{text, s.dir})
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
		last, outputs = res.status, append(outputs, res.out)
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
		r.files[target], res.out = res.out, literal("")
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
				r.script.written, r.files[path] = append(r.script.written, path), nil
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
		if c.Name != nil {
			s.functions[c.Name.Value] = c.Body
		}
		return silent(succeeded)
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

// perhaps reads statements that may not run. So an exit among them ends only them.
func (r *reader) perhaps(s *scope, statements ...*syntax.Stmt) result {
	defer func(conditional, exited bool) { s.conditional, s.exited = conditional, exited }(s.conditional, s.exited)
	s.conditional = true
	return r.list(s, statements)
}

func (r *reader) binary(s *scope, c *syntax.BinaryCmd) result {
	pipes, first := c.Op == syntax.Pipe || c.Op == syntax.PipeAll, s
	if pipes {
		first = s.subshell()
	}
	r.depth-- // A chain nests to the left, but is no deeper for being long.
	left := r.statement(first, c.X)
	r.depth++
	switch {
	case pipes:
		right := s.subshell()
		right.stdin = left.out
		return r.statement(right, c.Y)
	case left.status == unsure && c.Op == syntax.OrStmt:
		// Most commands succeed, so a cd on this side is not followed.
		r.perhaps(s.subshell(), c.Y)
		return left
	case left.status == unsure:
		return result{out: concat(left.out, r.perhaps(s, c.Y).out)}
	case (left.status == succeeded) == (c.Op == syntax.AndStmt):
		right := r.statement(s, c.Y)
		return result{right.status, concat(left.out, right.out)}
	}
	return left
}

func (r *reader) ifClause(s *scope, c *syntax.IfClause) {
	errExit := s.errExit
	s.errExit = false
	condition := r.list(s, c.Cond).status // That of an else is empty, and succeeds.
	s.errExit = errExit
	switch condition {
	case succeeded:
		r.list(s, c.Then)
	case failed:
		if c.Else != nil {
			r.ifClause(s, c.Else)
		}
	case unsure:
		other := s.subshell()
		r.perhaps(s, c.Then...)
		if other.conditional = true; c.Else != nil {
			r.ifClause(other, c.Else)
		}
	}
}

func (r *reader) forClause(s *scope, c *syntax.ForClause) {
	loop, overWords := c.Loop.(*syntax.WordIter)
	if !overWords {
		r.perhaps(s, c.Do...)
		return
	}
	values := s.params[1:]
	if loop.InPos.IsValid() {
		values = r.fields(s, loop.Items...)
	}
	r.each(s, loop.Name.Value, values, c.Do)
}

func (r *reader) whileClause(s *scope, c *syntax.WhileClause) {
	if name := variableRead(c.Cond); name != "" && !c.Until {
		r.each(s, name, s.stdin.lines(), c.Do)
		return
	}
	r.perhaps(s, c.Cond...)
	r.perhaps(s, c.Do...)
}

// variableRead returns NAME if the condition is read NAME.
func variableRead(condition []*syntax.Stmt) string {
	if len(condition) != 1 {
		return ""
	}
	call, isCall := condition[0].Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 || call.Args[0].Lit() != "read" {
		return ""
	}
	var names []string
	for _, word := range call.Args[1:] {
		if syntax.ValidName(word.Lit()) {
			names = append(names, word.Lit())
		}
	}
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

func (r *reader) each(s *scope, name string, values []string, body []*syntax.Stmt) {
	// A loop over files often skips some by a test, so that its body says little about any one of them.
	defer func(was bool) { s.doubtful = was }(s.doubtful)
	s.doubtful = s.doubtful || len(values) > 1 && selects(body)
	for _, value := range values {
		if r.spent() {
			return
		}
		s.set(name, value)
		r.list(s, body)
	}
}

// selects reports whether a loop's body has a test in it.
func selects(body []*syntax.Stmt) (found bool) {
	for _, statement := range body {
		syntax.Walk(statement, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.IfClause, *syntax.CaseClause, *syntax.TestClause:
				found = true
			case *syntax.CallExpr:
				found = found || len(n.Args) > 0 && oneOf(n.Args[0].Lit(), "[ test continue break")
			}
			return !found
		})
	}
	return found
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
		if r.assign(s, a); len(args) > 0 {
			s.export(a.Name.Value, s.variables[a.Name.Value].String())
		}
	}
	if len(args) == 0 {
		return silent(unsure)
	}
	if body := s.functions[args[0]]; body != nil {
		defer func(params []string) { s.params = params }(s.params)
		s.params = append([]string{s.params[0]}, args[1:]...)
		return r.statement(s, body)
	}
	return r.run(s, args)
}
