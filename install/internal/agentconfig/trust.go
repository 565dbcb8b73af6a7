package agentconfig

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/internal/harness"
)

// Trust says whether a harness has the user's leave to run guard's hook. guard reads it, and never gives it.
type Trust struct {
	// Words say so to the user.
	Words string
	// Repair is set if the hook would be skipped everywhere, and without a word.
	Repair string
}

// Trust returns the trust of intact hooks, for a harness that starts in dir.
func (s Settings) Trust(hooks []Hook, dir string) (Trust, error) {
	if s.TrustsByHash {
		return s.codexTrust(hooks)
	}
	trusts := s.claudeTrusts
	if s.is(harness.Gemini) {
		trusts = s.geminiTrusts
	}
	trusted, err := trusts(fspath.Resolve(dir))
	if trusted {
		return Trust{Words: s.Name + " runs hooks in trusted directories, and " + dir + " is one"}, err
	}
	return Trust{Words: s.Name + " runs hooks in trusted directories, and " + dir + " is not trusted yet"}, err
}

func (s Settings) claudeTrusts(dir string) (bool, error) {
	var file struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}
	if err := s.decode(s.ServerFile, &file); err != nil {
		return false, err
	}
	for project, answer := range file.Projects {
		if answer.HasTrustDialogAccepted && fspath.Within(dir, project) {
			return true, nil
		}
	}
	return false, nil
}

func (s Settings) geminiTrusts(dir string) (bool, error) {
	if forced := s.env.Value("GEMINI_CLI_TRUST_WORKSPACE"); forced == "true" || forced == "false" {
		return forced == "true", nil
	}
	var file struct {
		Security struct{ FolderTrust struct{ Enabled *bool } }
	}
	if err := s.decode(s.HooksFile, &file); err != nil {
		return false, err
	}
	if asks := file.Security.FolderTrust.Enabled; asks != nil && !*asks {
		return true, nil
	}
	var rules map[string]string
	rulesFile := cmp.Or(s.env.Value("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(s.Dir, "trustedFolders.json"))
	if err := s.decode(rulesFile, &rules); err != nil {
		return false, err
	}
	longest := ""
	for path, level := range rules {
		covers := path
		if level == "TRUST_PARENT" {
			covers = filepath.Dir(path)
		}
		if len(path) > len(longest) && fspath.Within(dir, fspath.Resolve(covers)) {
			longest = path
		}
	}
	return strings.HasPrefix(rules[longest], "TRUST_"), nil
}

// codexTrust reads what Codex stores after a review. Codex could be asked, but starting it writes files and may use
// the network.
func (s Settings) codexTrust(hooks []Hook) (Trust, error) {
	var file struct {
		Hooks struct {
			State map[string]struct {
				Enabled     *bool
				TrustedHash string `toml:"trusted_hash"`
			}
		}
	}
	if err := s.decode(s.ServerFile, &file); err != nil {
		return Trust{}, err
	}
	for _, hook := range hooks {
		event := snakeCase(string(hook.Event))
		state := file.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", s.HooksFile, event, hook.group, hook.index)]
		hash, err := s.codexHash(event, hook.Command)
		skips := "codex skips guard's " + string(hook.Event) + " hook, which is "
		switch {
		case err != nil:
			return Trust{}, err
		case state.Enabled != nil && !*state.Enabled:
			return Trust{skips + "disabled", "start codex, and enable guard's hooks under /hooks"}, nil
		case state.TrustedHash != hash:
			return Trust{skips + "not trusted", "start codex, and trust guard's hooks under /hooks"}, nil
		}
	}
	return Trust{Words: "guard's hooks are trusted by codex"}, nil
}

// codexHash is the hash of a hook as compact JSON, with its defaults filled in and its keys sorted.
func (s Settings) codexHash(event, command string) (string, error) {
	h := s.handler(command)
	var identity bytes.Buffer
	encoder := json.NewEncoder(&identity)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(map[string]any{
		"event_name": event, "matcher": s.Matcher,
		"hooks": []map[string]any{{"async": false, "command": h.Command, "timeout": h.Timeout, "type": h.Type}},
	})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(identity.Bytes()))), err
}

func snakeCase(name string) string {
	var out strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// InUse reports whether the harness is installed, or has had a session, as it may from an editor.
func (s Settings) InUse() bool {
	return s.env.LookPath(s.Name) != "" || fspath.Exists(filepath.Join(s.Dir, "sessions"))
}
