package agentconfig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"guard.example/guard/internal/text"
)

const byteOrderMark = "\ufeff"

func decodeTOML(file string, into any) error {
	if err := checkEncoding(file); err != nil {
		return err
	}
	file = strings.TrimPrefix(file, byteOrderMark)
	err := toml.Unmarshal([]byte(file), into)
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := at.Position()
		return fmt.Errorf("line %d: %s", line, cmp.Or(text.Stray(file, line, column), strings.TrimPrefix(err.Error(), "toml: ")))
	}
	return err
}

var serverKey = []string{"mcp_servers", entryName}

// statement is a table's header, or a key with its value, as whole lines of the text.
type statement struct {
	// key is the whole path, from the top of the file.
	key      []string
	header   bool
	from, to int
}

// serverStatements returns all that a file says about guard's server, however it is spelt.
func serverStatements(text string) (found []statement, err error) {
	if err := decodeTOML(text, &map[string]any{}); err != nil {
		return nil, err
	}
	body := strings.TrimPrefix(text, byteOrderMark)
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(body)); parser.NextExpression(); {
		node := parser.Expression()
		s := statement{header: node.Kind != unstable.KeyValue}
		raw := node.Raw
		for part := node.Key(); part.Next(); {
			s.key = append(s.key, string(part.Node().Data))
			if s.header {
				raw = part.Node().Raw
			}
		}
		if s.header {
			table = s.key
		} else {
			s.key = slices.Concat(table, s.key)
		}
		if len(s.key) < len(serverKey) && s.key[0] == serverKey[0] && !s.header {
			return nil, errors.New("mcp_servers is written inline; give each server a table of its own, [mcp_servers.NAME]")
		}
		if len(s.key) >= len(serverKey) && slices.Equal(s.key[:len(serverKey)], serverKey) {
			rest, _, _ := strings.Cut(body[raw.Offset+raw.Length:], "\n")
			s.from = len(text) - len(body) + strings.LastIndexByte(body[:raw.Offset], '\n') + 1
			s.to = min(len(text)-len(body)+int(raw.Offset+raw.Length)+len(rest)+1, len(text))
			found = append(found, s)
		}
	}
	return found, parser.Error()
}

// passedOn are the variables that guard's commands need. Codex gives a server only a few unless it is asked.
const passedOn = `env_vars = ["CODEX_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "GIT_CONFIG_GLOBAL", "SSH_AUTH_SOCK"]`

func withServerTable(text string, want Server) (string, error) {
	found, err := serverStatements(text)
	if err != nil {
		return "", err
	}
	var file serverFile
	if err := decodeTOML(text, &file); err != nil {
		return "", err
	}
	if have, _ := file.guard(); have != nil && have.Command == want.Command && have.Intact() { // A damaged entry is written anew.
		return text, nil
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	// CheckBinary leaves only characters that Go and TOML escape alike.
	keys := "command = " + strconv.Quote(want.Command) + newline + `args = ["mcp"]`
	if i := slices.IndexFunc(found, func(s statement) bool { return s.header && len(s.key) == len(serverKey) }); i >= 0 {
		// Only the table itself can hold these two, so they lie after its header.
		text = cutStatements(text, slices.DeleteFunc(slices.Clone(found), func(s statement) bool {
			return len(s.key) != len(serverKey)+1 || !slices.Contains([]string{"command", "args"}, s.key[len(serverKey)])
		}))
		end := len(strings.TrimRight(text[:min(found[i].to, len(text))], "\r\n"))
		text = text[:end] + newline + keys + text[end:]
	} else {
		text = appendTable(cutStatements(text, found), "[mcp_servers."+entryName+"]"+newline+keys+newline+passedOn, newline)
	}
	return text, decodeTOML(text, &map[string]any{})
}

// appendTable ends the table as the file ended, so that cutStatements can tell how that was.
func appendTable(text, table, newline string) string {
	switch {
	case strings.TrimPrefix(text, byteOrderMark) == "":
		return text + table + newline
	case strings.HasSuffix(text, "\n"):
		return text + newline + table + newline
	}
	return text + newline + newline + table
}

func withoutServerTable(text string) (string, error) {
	found, err := serverStatements(text)
	return cutStatements(text, found), err
}

// cutStatements takes the blank line before a header along.
func cutStatements(text string, statements []statement) string {
	ended := strings.HasSuffix(text, "\n")
	for _, s := range slices.Backward(statements) {
		before := text[:s.from]
		if s.header && strings.HasSuffix(trimNewline(before), "\n") {
			before = trimNewline(before)
		}
		text = before + text[s.to:]
	}
	if !ended {
		return trimNewline(text)
	}
	return text
}

func trimNewline(text string) string {
	if line, ended := strings.CutSuffix(text, "\n"); ended {
		return strings.TrimSuffix(line, "\r")
	}
	return text
}
