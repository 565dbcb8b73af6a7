package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// This file follows branches and loops.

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
		other.conditional = true
		if c.Else != nil {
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
	if loop.InPos.IsValid() || loop.Lparen.IsValid() {
		values = r.fields(s, loop.Items...)
	}
	r.each(s, namesOf(loop.Name, loop.Names), values, c.Do)
}

// namesOf returns the one name of a loop's variable or of a function. zsh allows several, and a function without any.
func namesOf(one *syntax.Lit, several []*syntax.Lit) (names []string) {
	if one != nil {
		return []string{one.Value}
	}
	for _, name := range several {
		names = append(names, name.Value)
	}
	return names
}

func (r *reader) whileClause(s *scope, c *syntax.WhileClause) {
	if name := variableRead(c.Cond); name != "" && !c.Until {
		r.each(s, []string{name}, s.stdin.lines(), c.Do)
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

// each reads a loop's body for as long as there are values, of which each round takes one for each name.
func (r *reader) each(s *scope, names, values []string, body []*syntax.Stmt) {
	// A loop over files often skips some by a test, so that its body says little about any one of them.
	defer func(was bool) { s.doubtful = was }(s.doubtful)
	s.doubtful = s.doubtful || len(values) > len(names) && selects(body)
	for round := range slices.Chunk(values, len(names)) {
		if r.spent() {
			return
		}
		round = append(round, make([]string, len(names)-len(round))...)
		for i, name := range names {
			s.set(name, round[i])
		}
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
				found = found || len(n.Args) > 0 && oneOf(n.Args[0].Lit(), "[", "test", "continue", "break")
			}
			return !found
		})
	}
	return found
}
