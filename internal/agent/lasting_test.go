package agent

import (
	"encoding/json"
	"strings"
	"testing"
)

const ownersSettings = `{"z":1e2,"hooks":{"Stop":[{"matcher":"<&>","hooks":[{"type":"command","command":"mine"}]}]},"a":"\u00e9"}`

func TestInstallKeepsWhatIsTheOwners(t *testing.T) {
	for _, p := range All() {
		old, _ := Hook{Profile: p, Shim: "/old state/bin/agentrelay-shim"}.Install(byteOrderMark + ownersSettings)
		hook := Hook{Profile: p, Shim: "/new/bin/agentrelay-shim"}
		text, err := hook.Install(old)
		if again, _ := hook.Install(text); err != nil || again != text || strings.Contains(text, "/old") || !p.IsInstalled(old) || !p.IsInstalled(text) {
			t.Errorf("%s: %v\n%s", p.Name, err, text)
		}
		if rest, _ := p.Uninstall(text); p.lasting.file == nil && string(encode(json.RawMessage(rest))) != ownersSettings {
			t.Errorf("%s: left %s", p.Name, rest)
		}
	}
}

func TestUninstallLeavesAHandlerAddedToOurGroup(t *testing.T) {
	text, _ := Hook{Profile: &claude, Shim: "/bin/agentrelay-shim"}.Install("")
	rest, err := claude.Uninstall(strings.Replace(text, `"hooks": [`, `"hooks": [{"command":"mine"},`, 1))
	if err != nil || !strings.Contains(rest, "mine") || claude.IsInstalled(rest) {
		t.Errorf("%v\n%s", err, rest)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(ownersSettings)
	f.Add(`{"hooks":null,"hooks":{"Stop":null,"x":3}}`)
	f.Fuzz(func(t *testing.T, text string) {
		hook := Hook{Profile: &claude, Shim: "/bin/agentrelay-shim"}
		installed, err := hook.Install(text)
		if err != nil || claude.IsInstalled(text) {
			return
		}
		if again, err := hook.Install(installed); err != nil || again != installed || !json.Valid([]byte(installed)) {
			t.Fatalf("%v\n%s", err, installed)
		}
		if rest, err := claude.Uninstall(installed); err != nil || claude.IsInstalled(rest) {
			t.Fatalf("%v\n%s", err, rest)
		}
	})
}
