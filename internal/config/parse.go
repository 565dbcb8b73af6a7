package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	koanftoml "github.com/knadh/koanf/parsers/toml/v2"
	"github.com/knadh/koanf/providers/rawbytes"
	"github.com/knadh/koanf/v2"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"guard.example/guard/internal/pattern"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// parse reads one settings file. The message of each of its errors starts with a line number, which comes from
// go-toml, since koanf keeps no positions.
func parse(content []byte) (Settings, error) {
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) || bytes.IndexByte(content, 0) >= 0 {
		return Settings{}, errors.New("1: the file is UTF-16, or no text at all; save it as UTF-8")
	}
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	lines, err := keyLines(content)
	if err != nil {
		return Settings{}, err
	}
	keys := koanf.New(".")
	if err := keys.Load(rawbytes.Provider(content), koanftoml.Parser()); err != nil {
		return Settings{}, withLine(err, content)
	}
	patterns, err := list(keys, "protected", lines)
	if err != nil {
		return Settings{}, err
	}
	accepted, err := list(keys, "proofs", lines)
	if err != nil {
		return Settings{}, err
	}
	help, isText := keys.Get("help").(string)
	if keys.Exists("help") && !isText {
		return Settings{}, fmt.Errorf("%d: help must be a string", lines["help"])
	}
	if err := toml.Unmarshal(content, &values{}); err != nil {
		return Settings{}, withLine(err, content)
	}
	if err := pattern.Validate(patterns...); err != nil {
		return Settings{}, fmt.Errorf("%d: %w", lines["protected"], err)
	}
	settings := Settings{Patterns: patterns, Help: strings.TrimSpace(help)}
	if i := slices.IndexFunc(patterns, isIdle); i >= 0 {
		settings.Warning = fmt.Sprintf("%d: %+.200q can match no ref", lines["protected"], patterns[i])
	}
	if keys.Exists("proofs") {
		isAccepted := func(p proof.Proof) bool { return slices.Contains(accepted, string(p)) }
		settings.Withheld = slices.DeleteFunc(slices.Clone(allProofs), isAccepted)
	}
	return settings, nil
}

// keyLines returns the line of each key, and fails at the first that is unknown.
func keyLines(content []byte) (map[string]int, error) {
	// A struct's fields would match keys in any case. Given none, the strict decoder reports every key.
	err := toml.NewDecoder(bytes.NewReader(firstKeys(content))).DisallowUnknownFields().Decode(&struct{}{})
	all, isStrict := errors.AsType[*toml.StrictMissingError](err)
	if !isStrict {
		return nil, withLine(err, content)
	}
	lines := map[string]int{}
	for _, found := range all.Errors {
		key := found.Key()[0]
		lines[key], _ = found.Position()
		if key != "protected" && key != "proofs" && key != "help" {
			return nil, fmt.Errorf("%d: unknown key %q; the keys are protected, proofs and help", lines[key], key)
		}
	}
	return lines, nil
}

// firstKeys cuts a file that has far more keys than a valid one. The strict decoder reads the whole file again for
// each key that it reports.
func firstKeys(content []byte) []byte {
	const enough = 16
	var parser unstable.Parser
	parser.Reset(content)
	for n := 0; parser.NextExpression(); n++ {
		if key := parser.Expression().Key(); n == enough && key.Next() {
			return content[:bytes.LastIndexByte(content[:key.Node().Raw.Offset], '\n')+1]
		}
	}
	return content
}

// list returns a key's list of strings. koanf's own getters would turn a value of another type into no value.
func list(keys *koanf.Koanf, key string, lines map[string]int) ([]string, error) {
	var list []string
	strict := koanf.UnmarshalConf{DecoderConfig: &mapstructure.DecoderConfig{Result: &list}}
	if keys.Exists(key) && keys.UnmarshalWithConf(key, &list, strict) != nil {
		return nil, fmt.Errorf(`%d: %s must be a list of strings, such as ["a", "b"]`, lines[key], key)
	}
	return list, nil
}

// withLine puts the line before an error of go-toml's.
func withLine(err error, content []byte) error {
	if err == nil {
		return nil
	}
	line, column := 1, 0
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column = at.Position()
	}
	return fmt.Errorf("%d: %s", line, cmp.Or(text.Stray(string(content), line, column), strings.TrimPrefix(err.Error(), "toml: ")))
}
