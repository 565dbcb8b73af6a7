package shell

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// expansion returns how to expand a word. Expanding it reads the commands inside it.
func (r *reader) expansion(s *scope, word *syntax.Word) *expand.Config {
	env := variables{scope: s}
	syntax.Walk(word, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil && p.Exp != nil &&
			(p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull) {
			env.optional = append(env.optional, p.Param.Value)
		}
		_, isCommand := node.(*syntax.Stmt)
		return !isCommand
	})
	ignored := s.variables["GLOBIGNORE"].Str
	return &expand.Config{
		Env: env, DotGlob: s.dotGlob || ignored != "", ExtGlob: true,
		CmdSubst: func(w io.Writer, c *syntax.CmdSubst) error {
			_, err := io.WriteString(w, r.list(s.subshell(), c.Stmts).out.text())
			return err
		},
		ProcSubst: func(p *syntax.ProcSubst) (string, error) {
			r.list(s.subshell(), p.Stmts)
			return "/dev/fd/63", nil
		},
		ReadDir2: func(dir string) ([]fs.DirEntry, error) {
			if r.spent() {
				return nil, os.ErrDeadlineExceeded
			}
			entries, err := readDir(dir)
			return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return surelyIgnored(ignored, word, entry.Name()) }), err
		},
	}
}

// surelyIgnored reports whether GLOBIGNORE keeps a name out of a word in every shell. bash matches it against whole
// paths, and other shells pass it over. That leaves the dot files that it spells out, under a lone star.
func surelyIgnored(globIgnore string, word *syntax.Word, name string) bool {
	return word.Lit() == "*" && strings.HasPrefix(name, ".") && slices.Contains(strings.Split(globIgnore, ":"), name)
}

// fields expands words as the arguments of a command.
func (r *reader) fields(s *scope, words ...*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		for field, err := range expand.FieldsSeq(r.expansion(s, word), word) {
			if r.words++; err != nil || len(field) > maxText || r.words > maxWords {
				fields = append(fields, unknown)
				break
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// value expands a word to one string, by one of expand's functions.
func (r *reader) value(s *scope, word *syntax.Word, as func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	value, err := as(r.expansion(s, word), word)
	if err != nil || len(value) > maxText {
		return unknown
	}
	return value
}

func (r *reader) hereDocument(s *scope, redirect *syntax.Redirect) string {
	if delimiter := redirect.Word.Lit(); redirect.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
		return redirect.Hdoc.Lit() // A quoted delimiter turns expansion off.
	}
	return r.value(s, redirect.Hdoc, expand.Document)
}

func (r *reader) assign(s *scope, a *syntax.Assign) {
	name := a.Name.Value
	switch {
	case a.Array != nil:
		var list []string
		if a.Append {
			list = append(list, s.variables[name].List...)
		}
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				list = append(list, r.fields(s, element.Value)...)
			}
		}
		s.variables[name] = expand.Variable{Set: true, Kind: expand.Indexed, List: list}
	case a.Index != nil:
		r.value(s, a.Value, expand.AssignValue)
		s.set(name, unknown)
	case a.Append:
		s.set(name, variables{scope: s}.Get(name).String()+r.value(s, a.Value, expand.AssignValue))
	default:
		s.set(name, r.value(s, a.Value, expand.AssignValue))
	}
}

// declare reads export, declare, local and their like.
func (r *reader) declare(s *scope, d *syntax.DeclClause) {
	exports := d.Variant.Value == "export"
	for _, a := range d.Args {
		var names []string
		if a.Name != nil {
			names = []string{a.Name.Value}
			if !a.Naked {
				r.assign(s, a)
			}
		} else {
			for _, word := range r.fields(s, a.Value) {
				if name, value, assigns := strings.Cut(word, "="); assigns {
					s.set(name, value)
					names = append(names, name)
				}
				exports = exports || strings.HasPrefix(word, "-") && strings.Contains(word, "x")
			}
		}
		for _, name := range names {
			if exports {
				s.export(name, variables{scope: s}.Get(name).String())
			}
		}
	}
}
