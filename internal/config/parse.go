package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-viper/mapstructure/v2"
	koanftoml "github.com/knadh/koanf/parsers/toml/v2"
	"github.com/knadh/koanf/providers/rawbytes"
	"github.com/knadh/koanf/v2"
	"github.com/pelletier/go-toml/v2"

	"guard.example/guard/proof"
)

var allProofs = []proof.Proof{proof.Ancestor, proof.Content, proof.Retained, proof.Carried, proof.Leased}

// file is one settings file. The message of each of its errors starts with a line number.
type file struct {
	content []byte
	keys    *koanf.Koanf
}

func parse(content []byte) (Settings, error) {
	if bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff")) {
		return Settings{}, errors.New("1: the file is UTF-16; save it as UTF-8")
	}
	f := file{content: bytes.TrimPrefix(content, []byte("\ufeff")), keys: koanf.New(".")}
	if err := f.keys.Load(rawbytes.Provider(f.content), koanftoml.Parser()); err != nil {
		return Settings{}, f.malformed(err)
	}
	for _, key := range slices.Sorted(maps.Keys(f.keys.Raw())) {
		if key != "protected" && key != "proofs" {
			return Settings{}, f.errorAt(key, fmt.Sprintf("unknown key %q; the keys are protected and proofs", key))
		}
	}
	patterns, err := f.patterns()
	if err != nil {
		return Settings{}, err
	}
	withheld, err := f.withheld()
	return Settings{Patterns: patterns, Withheld: withheld}, err
}

func (f file) patterns() ([]string, error) {
	patterns, err := f.list("protected")
	for _, pattern := range patterns {
		if !strings.HasPrefix(pattern, "refs/") || strings.HasSuffix(pattern, "/") ||
			strings.ContainsFunc(pattern, unicode.IsSpace) || !doublestar.ValidatePattern(pattern) {
			return nil, f.errorAt(pattern, fmt.Sprintf("%q is not a pattern of full ref names, such as refs/heads/release/*", pattern))
		}
	}
	return patterns, err
}

func (f file) withheld() ([]proof.Proof, error) {
	accepted, err := f.list("proofs")
	if err != nil || !f.keys.Exists("proofs") {
		return nil, err
	}
	for _, name := range accepted {
		if !slices.Contains(allProofs, proof.Proof(name)) {
			return nil, f.errorAt(name, fmt.Sprintf("unknown proof %q; the proofs are %s", name, allProofs))
		}
	}
	return slices.DeleteFunc(slices.Clone(allProofs), func(p proof.Proof) bool { return slices.Contains(accepted, string(p)) }), nil
}

// list returns a key's list of strings. koanf's own getters would turn a value of another type into no value.
func (f file) list(key string) ([]string, error) {
	var list []string
	strict := koanf.UnmarshalConf{DecoderConfig: &mapstructure.DecoderConfig{Result: &list}}
	if f.keys.Exists(key) && f.keys.UnmarshalWithConf(key, &list, strict) != nil {
		return nil, f.errorAt(key, key+` must be a list of strings, such as ["a", "b"]`)
	}
	return list, nil
}

func (f file) malformed(err error) error {
	problem := strings.TrimPrefix(err.Error(), "toml: ")
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("%d: %s", line, problem)
	}
	return fmt.Errorf("1: %s", problem)
}

// errorAt names the first line that holds the word outside a comment, since koanf keeps no positions.
func (f file) errorAt(word, problem string) error {
	lines := strings.Split(string(f.content), "\n")
	for _, pattern := range [...]string{`"` + word + `"`, word} {
		for i, line := range lines {
			if code, _, _ := strings.Cut(line, "#"); strings.Contains(code, pattern) {
				return fmt.Errorf("%d: %s", i+1, problem)
			}
		}
	}
	return fmt.Errorf("1: %s", problem)
}
