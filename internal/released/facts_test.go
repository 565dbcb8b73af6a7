package released

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// facts lists what a program may rely on in the result of a command: the exit status, the path and type of each field, and the
// values that are codes. Wording is left out.
func facts(result testrepos.Result) []string {
	var found []string
	switch out := result.Stdout; {
	case out == "":
		found = []string{"no output"}
	case json.Valid([]byte(out)):
		found = jsonFacts("", json.RawMessage(out))
	case strings.HasPrefix(out, "<?xml"):
		var root element
		if xml.Unmarshal([]byte(out), &root) == nil {
			found = root.facts("")
		}
	}
	slices.Sort(found)
	return append([]string{fmt.Sprint("exit ", result.Status)}, slices.Compact(found)...)
}

// pinnedValue matches the paths of the strings and numbers whose values are promised. Every boolean's is.
// A reason is a code among refs, and a sentence elsewhere.
var pinnedValue = regexp.MustCompile(`\.(version|effect|error\.code|proof|witness|ref|from|surface|remote|damaged_lines|` +
	`program|danger_level|type|exit_codes\[\]|refs\[[^]]*\]\.reason)$`)

func jsonFacts(path string, value json.RawMessage) (found []string) {
	var (
		object map[string]json.RawMessage
		array  []json.RawMessage
		text   string
	)
	switch {
	case slices.Contains([]string{"null", "true", "false"}, string(value)), pinnedValue.MatchString(path):
		return []string{path + " = " + string(value)}
	case json.Unmarshal(value, &object) == nil:
		for name, field := range object {
			found = append(found, jsonFacts(path+"."+name, field)...)
		}
		return found
	case json.Unmarshal(value, &array) == nil:
		found = []string{path + " array"}
		for _, item := range array {
			found = append(found, jsonFacts(path+"["+label(item)+"]", item)...)
		}
		return found
	case json.Unmarshal(value, &text) == nil:
		return []string{path + " " + kindOfString(text)}
	default:
		return []string{path + " number"}
	}
}

// label tells an item from the others of its array, so that a value is pinned for the very ref, command or flag that had it.
func label(item json.RawMessage) string {
	var names struct{ Surface, Ref, Name, Check string }
	if json.Unmarshal(item, &names) != nil {
		return ""
	}
	return strings.TrimSpace(names.Surface + " " + names.Ref + names.Name + names.Check)
}

func kindOfString(text string) string {
	if id, _ := proof.ParseID(text); id != "" {
		return "object id"
	}
	if _, err := time.Parse(time.RFC3339, text); err == nil {
		return "time"
	}
	return "string"
}

// element is any element of an XML document.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []element  `xml:",any"`
}

func (e element) facts(parent string) (found []string) {
	path := parent + "/" + e.XMLName.Local
	for _, attribute := range e.Attributes {
		found = append(found, path+"/@"+attribute.Name.Local)
	}
	for _, child := range e.Children {
		found = append(found, child.facts(path)...)
	}
	return found
}
