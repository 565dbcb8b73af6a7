// Package jsonedit adds values to somebody else's JSON file and takes them out again. Every other byte stays, and a
// removal is the exact inverse of an addition.
package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"guard.example/guard/internal/text"
)

// Path leads from the top to a value, by the names of members and the indexes of elements.
type Path []string

// To returns a longer path.
func (p Path) To(name string) Path { return slices.Concat(p, Path{name}) }

// At returns the path of an element.
func (p Path) At(index int) Path { return p.To(strconv.Itoa(index)) }

func (p Path) String() string { return "/" + strings.Join(p, "/") }

// Empties holds the text of each object or array that was empty until something was added, by its path, and under ""
// that of a blank file. Nothing else tells such a container from one that was added itself.
type Empties map[string]string

// Document is a file that holds one object.
type Document struct {
	// Empties is to be stored between an addition and its removal.
	Empties Empties

	text string
	root hujson.Value
	// blank is what the file held, if that was only white space.
	blank *string
}

// maxBrackets bounds the depth of a file that encoding/json cannot read.
const maxBrackets = 100_000

const space = " \t\r\n"

// Parse reads strict JSON, or with comments JSON that may have them. A blank file stands for an empty object.
func Parse(file string, comments bool) (*Document, error) {
	d := &Document{Empties: Empties{}}
	if strings.Trim(file, space) == "" {
		d.blank = &file
		return d, d.load("{}\n")
	}
	if strings.HasPrefix(file, "\ufeff") {
		return nil, errors.New("it starts with a byte order mark, which JSON does not allow; save it as plain UTF-8")
	}
	// This comes first because it stops at a depth that would overflow hujson's stack.
	syntax, malformed := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(file), new(json.RawMessage)))
	if malformed {
		before := file[:syntax.Offset]
		line := 1 + strings.Count(strings.TrimSuffix(before, "\n"), "\n")
		if !strings.HasSuffix(before, "/") {
			return nil, fmt.Errorf("line %d: %s", line, causeOf(file, line, syntax))
		}
		if !comments {
			return nil, fmt.Errorf("line %d: the program that reads it allows no comments there", line)
		}
		if strings.Count(file, "{")+strings.Count(file, "[") > maxBrackets {
			return nil, fmt.Errorf("it has too many objects and arrays for a file with comments, which may have %d", maxBrackets)
		}
	}
	if err := d.load(file); err != nil {
		return nil, err
	}
	for v := range d.root.All() {
		if all := children(v); len(all) > 0 && all[len(all)-1].AfterExtra != nil {
			return nil, fmt.Errorf("line %d: %s", 1+strings.Count(file[:all[len(all)-1].EndOffset], "\n"), trailingComma)
		}
	}
	if d.root.Value.Kind() != '{' {
		return nil, errors.New("it does not hold a JSON object")
	}
	return d, nil
}

const trailingComma = "a comma follows the last value"

// causeOf words the slips of hand and clipboard, which encoding/json describes by what it was looking for.
func causeOf(file string, line int, syntax *json.SyntaxError) string {
	at := max(int(syntax.Offset)-1, 0)
	if strings.ContainsRune("]}", rune(file[at])) && strings.HasSuffix(strings.TrimRight(file[:at], space), ",") {
		return trailingComma
	}
	return cmp.Or(text.Stray(file, line, at-strings.LastIndexByte(file[:at], '\n')), syntax.Error())
}

func (d *Document) load(text string) (err error) {
	d.text = text
	// hujson wants a comment on the last line to be ended.
	if d.root, err = hujson.Parse([]byte(text + "\n")); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return nil
}

// Text returns the file as it is now.
func (d *Document) Text() string {
	if d.blank != nil {
		return *d.blank
	}
	return d.text
}

// child is a member or an element.
type child struct {
	*hujson.Value
	name string
	// start is where its name starts, or its value if it has none, and lead the comments and space before that.
	start int
	lead  string
}

func children(v *hujson.Value) (all []child) {
	switch container := v.Value.(type) {
	case *hujson.Object:
		for i, m := range container.Members {
			name := m.Name.Value.(hujson.Literal).String()
			all = append(all, child{&container.Members[i].Value, name, m.Name.StartOffset, string(m.Name.BeforeExtra)})
		}
	case *hujson.Array:
		for i, e := range container.Elements {
			all = append(all, child{&container.Elements[i], strconv.Itoa(i), e.StartOffset, string(e.BeforeExtra)})
		}
	}
	return all
}

// indexOf returns the last child of that name, which is the one that JavaScript reads, or -1.
func indexOf(all []child, name string) int {
	for i, c := range slices.Backward(all) {
		if c.name == name {
			return i
		}
	}
	return -1
}

func (d *Document) find(path Path) *hujson.Value {
	v := &d.root
	for _, name := range path {
		all := children(v)
		i := indexOf(all, name)
		if i < 0 {
			return nil
		}
		v = all[i].Value
	}
	return v
}

// Has reports whether there is a value at path.
func (d *Document) Has(path Path) bool { return d.find(path) != nil }

// Len returns the number of members or elements at path.
func (d *Document) Len(path Path) int {
	if v := d.find(path); v != nil {
		return len(children(v))
	}
	return 0
}

// Decode stores the value at path, if there is one, as json.Unmarshal would.
func (d *Document) Decode(path Path, into any) error {
	v := d.find(path)
	if v == nil {
		return nil
	}
	standard := v.Clone()
	standard.Standardize()
	err := json.Unmarshal(standard.Pack(), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "a value"), wrong.Value) // Its own words are about Go's types.
	}
	return err
}

// Holds reports whether the value at path is that one, in whatever order and layout.
func (d *Document) Holds(path Path, value any) bool {
	var have, want any
	encoded, err := json.Marshal(value)
	return errors.Join(err, json.Unmarshal(encoded, &want), d.Decode(path, &have)) == nil && reflect.DeepEqual(have, want)
}

// Set puts a value at path, unless it is there, and adds the objects that lead to it.
func (d *Document) Set(path Path, value any) error {
	if d.Holds(path, value) {
		return nil
	}
	if v := d.find(path); v != nil {
		return d.replace(v, value)
	}
	parent, name := path[:len(path)-1], path[len(path)-1]
	return d.add(parent, '{', name, value, map[string]any{name: value})
}

// Append adds an element to the array at path, which need not exist.
func (d *Document) Append(path Path, value any) error {
	return d.add(path, '[', "", value, []any{value})
}

// add makes value the last child of a container. alone is that container with no other child.
func (d *Document) add(path Path, kind hujson.Kind, name string, value, alone any) error {
	v := d.find(path)
	if v == nil {
		delete(d.Empties, path.String())
		return d.Set(path, alone)
	}
	if v.Value.Kind() != kind {
		return fmt.Errorf("%s is not %s", strings.Join(path, "."), map[hujson.Kind]string{'{': "an object", '[': "an array"}[kind])
	}
	if d.blank != nil {
		d.Empties[""], d.blank = *d.blank, nil
		return d.replace(v, alone)
	}
	if d.isEmpty(v) {
		d.Empties[path.String()] = d.text[v.StartOffset:v.EndOffset]
		return d.replace(v, alone)
	}
	from := v.StartOffset + 1
	comma := ""
	indent := d.indentAt(v.StartOffset) + d.indentUnit()
	if all := children(v); len(all) > 0 {
		last := all[len(all)-1]
		from = last.EndOffset
		comma = ","
		indent = d.indentAt(last.start)
	}
	comments, closing := cutLayout(d.text[from : v.EndOffset-1])
	ownLine := strings.Contains(closing, "\n")
	entry, err := d.render(value, indent, ownLine)
	if err != nil {
		return err
	}
	if kind == '{' {
		entry = string(hujson.String(name)) + ": " + entry
	}
	lead := " "
	if ownLine {
		lead = d.newline() + indent
	}
	return d.splice(from, v.EndOffset-1, comma+comments+lead+entry+closing)
}

// Remove takes out the value at path, and with it each container that was added to hold it and is now empty.
func (d *Document) Remove(path Path) error {
	if !d.Has(path) {
		return nil
	}
	parent := path[:len(path)-1]
	if err := d.cut(d.find(parent), path[len(path)-1]); err != nil {
		return err
	}
	v := d.find(parent)
	if !d.isEmpty(v) {
		return nil
	}
	if was, known := d.Empties[parent.String()]; known {
		delete(d.Empties, parent.String())
		return d.splice(v.StartOffset, v.EndOffset, was)
	}
	if len(parent) > 0 {
		return d.Remove(parent)
	}
	if was, known := d.Empties[""]; known && strings.Trim(d.text, space+"{}") == "" {
		d.blank = &was
		delete(d.Empties, "")
	}
	return d.splice(v.StartOffset, v.EndOffset, "{}")
}

// cut takes a child and one comma out of a container, and keeps the comments around it.
func (d *Document) cut(container *hujson.Value, name string) error {
	all := children(container)
	i := indexOf(all, name)
	from, to := all[i].start-len(all[i].lead), container.EndOffset-1
	rest := d.text[all[i].EndOffset:to]
	if i+1 < len(all) {
		to, rest = all[i+1].start, string(all[i].AfterExtra)+all[i+1].lead
	} else if i > 0 {
		from -= len(",")
	}
	comments, _ := cutLayout(all[i].lead)
	if !hujson.Extra(comments + rest).IsValid() {
		comments = all[i].lead // A comment that runs to the end of its line needs that end.
	}
	return d.splice(from, to, comments+rest)
}

// cutLayout splits the text between two tokens into its comments, and the space that only places the second token.
func cutLayout(between string) (comments, layout string) {
	end := len(strings.TrimRight(between, space))
	if i := strings.LastIndexByte(between, '\n'); i >= end {
		end = len(strings.TrimSuffix(between[:i], "\r"))
	} else if end > 0 && end < len(between) {
		end = len(between) - 1
	}
	return between[:end], between[end:]
}

func (d *Document) isEmpty(container *hujson.Value) bool {
	return strings.Trim(d.text[container.StartOffset+1:container.EndOffset-1], space) == ""
}

func (d *Document) replace(v *hujson.Value, value any) error {
	multiLine := v == &d.root || strings.Contains(d.text[d.root.StartOffset:d.root.EndOffset], "\n")
	text, err := d.render(value, d.indentAt(v.StartOffset), multiLine)
	if err != nil {
		return err
	}
	return d.splice(v.StartOffset, v.EndOffset, text)
}

func (d *Document) splice(from, to int, text string) error {
	return d.load(d.text[:from] + text + d.text[to:])
}

// render writes a value in the file's own layout.
func (d *Document) render(value any, indent string, multiLine bool) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if multiLine {
		encoder.SetIndent(indent, d.indentUnit())
	}
	err := encoder.Encode(value)
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\n", d.newline()), err
}

// indentAt returns the indentation of the line that holds an offset.
func (d *Document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *Document) indentUnit() string {
	if all := children(&d.root); len(all) > 0 && d.indentAt(all[0].start) != "" {
		return d.indentAt(all[0].start)
	}
	return "  "
}

func (d *Document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
