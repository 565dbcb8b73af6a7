package interop

import (
	"flag"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

var gemini = flag.String("gemini", "", "the Gemini CLI; make gemini installs it")

var generateContent = dialect{result: `"functionResponse":{`, events: func(_ int, next *action) []object {
	part := object{"text": "Done."}
	if next != nil && next.tool != "" {
		part = object{"functionCall": object{"name": "mcp_guard_" + next.tool, "args": next.arguments}}
	} else if next != nil {
		part = object{"functionCall": object{"name": "run_shell_command", "args": object{"command": next.command}}}
	}
	return []object{{"candidates": []object{{"finishReason": "STOP", "content": object{"role": "model", "parts": []object{part}}}}}}
}}

const geminiSettings = `{
  // Nothing but the model is to be asked.
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}}
}
`

func TestGeminiGetsItsWorkBack(t *testing.T) {
	if *gemini == "" {
		t.Skip("make gemini runs this")
	}
	testrepos.NeedMCP(t)
	if !testrepos.OnLoopbackAlone(t, "-gemini="+*gemini) {
		return
	}
	m := newModel(t, generateContent, careless...)
	home, dev := newClone(t)
	home.Write(".gemini/settings.json", geminiSettings)
	home.Write(".gemini/trustedFolders.json", encode(object{dev.Dir: "TRUST_FOLDER"}))
	dev.Guard("install", "--agent", "gemini")
	dev.With("GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL="+m.URL).Exits(0, *gemini, "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", prompt)
	checkCareless(t, m, dev)
	if said := dev.Guard("verify", "--agent", "gemini"); !strings.Contains(said, "gemini last called the hook") || !strings.Contains(said, "dev is one") {
		t.Errorf("after a session, verify says: %s", said)
	}
	dev.Guard("uninstall", "--agent", "gemini", "--confirm-destructive")
	if got := home.Read(".gemini/settings.json"); got != geminiSettings {
		t.Errorf("after an uninstall the settings are:\n%s", got)
	}
}
