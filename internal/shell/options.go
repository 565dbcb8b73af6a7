package shell

import (
	"slices"
	"strings"
)

// Option is an option of a command line. Its name has its dashes, and is whole even if it was abbreviated.
type Option struct {
	Name, Value string
}

// Options are in the order of the command line.
type Options []Option

// Has reports whether there is an option of one of the names.
func (o Options) Has(names ...string) bool { return len(o.Values(names...)) > 0 }

// Values returns the value of each option that has one of the names.
func (o Options) Values(names ...string) []string {
	var values []string
	for _, option := range o {
		if slices.Contains(names, option.Name) {
			values = append(values, option.Value)
		}
	}
	return values
}

// ParseOptions takes a command line apart as getopt and git do. known lists the options that take a value, each followed by
// an equals sign, and the long ones whose abbreviations matter: "-o= --output= --force".
func ParseOptions(args []string, known string) (options Options, operands []string) {
	for len(args) > 0 {
		leading, rest, ended := leadingOptions(args, known)
		options = append(options, leading...)
		if ended || len(rest) == 0 {
			return options, append(operands, rest...)
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	return options, operands
}

// leadingOptions is ParseOptions up to the first operand. It also reports whether -- ended the options.
func leadingOptions(args []string, known string) (options Options, rest []string, ended bool) {
	entries := strings.Fields(known)
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		word := args[0]
		args = args[1:]
		if word == "--" || word == "--end-of-options" {
			return options, args, true
		}
		parse := shortOptions
		if word[1] == '-' {
			parse = longOption
		}
		parsed, needsValue := parse(word, entries)
		if needsValue && len(args) > 0 {
			parsed[len(parsed)-1].Value, args = args[0], args[1:]
		}
		options = append(options, parsed...)
	}
	return options, args, false
}

func shortOptions(word string, known []string) (options Options, needsValue bool) {
	for i := 1; i < len(word); i++ {
		name := "-" + word[i:i+1]
		if slices.Contains(known, name+"=") {
			return append(options, Option{name, word[i+1:]}), i == len(word)-1
		}
		options = append(options, Option{Name: name})
	}
	return options, false
}

func longOption(word string, known []string) (options Options, needsValue bool) {
	name, value, hasValue := strings.Cut(word, "=")
	var matches []string
	for _, entry := range known {
		if strings.TrimSuffix(entry, "=") == name {
			matches = []string{entry}
			break
		}
		if strings.HasPrefix(entry, name) {
			matches = append(matches, entry)
		}
	}
	if len(matches) == 1 {
		name, needsValue = strings.CutSuffix(matches[0], "=")
	}
	return Options{{name, value}}, needsValue && !hasValue
}
