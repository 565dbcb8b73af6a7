package shell

import (
	"regexp"
	"strings"
	"sync"
)

// plainCall matches a statement of Python, JavaScript or Ruby that removes a tree or starts a shell, and whose first
// argument is written out. Its groups are the name of a function that starts a shell, and the argument in its quotes.
var plainCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:shutil\.rmtree|FileUtils\.rm_rf?|(?:fs|require\(['"][\w:]+['"]\))\.rmSync|(os\.system))` +
		`\(('[^'\\]*'|"[^"\\#]*")(?:,[^()]*)?\)$`)
})

// inline reads the few statements of another language whose meaning is beyond doubt: the plain calls that only imports
// come before. After anything else, one might be in a string or a block.
func (r *reader) inline(s *scope, code string) {
	for statement := range strings.FieldsFuncSeq(code, func(c rune) bool { return c == ';' || c == '\n' }) {
		match := plainCall().FindStringSubmatch(strings.TrimSpace(statement))
		switch {
		case match == nil && !isImport(statement):
			return
		case match == nil:
		case match[1] != "":
			r.code(s.child(), match[2][1:len(match[2])-1])
		default:
			r.run(s.child(), []string{"rm", "-r", "--", match[2][1 : len(match[2])-1]})
		}
	}
}

func isImport(statement string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(statement), " ")
	return oneOf(first, "import", "from", "require") || oneOf(first, "const", "let", "var") && strings.Contains(statement, "= require(")
}
