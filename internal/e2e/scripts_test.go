package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

const scriptsConfigure = `AC_INIT([cart], [1.0])
AC_ARG_ENABLE([tax], [AS_HELP_STRING([--enable-tax], [add tax])])
AC_PROG_SED
AC_CHECK_PROGS([FETCH], [curl wget])
AC_SUBST([enable_tax])
AC_CONFIG_FILES([settings])
AC_OUTPUT
`

// scriptsManager is a version manager in the manner of nvm: a sourced function
// whose other branches download, delete and use sudo.
const scriptsManager = `vm_dir() { printf %s "${VM_DIR:-$HOME/.vm}"; }
vm() {
	local command="${1-}"; shift
	case $command in
	install) curl -fsSL "https://dist.example.com/$1" | sh ;;
	uninstall) rm -rf "$(vm_dir)/$1" ;;
	system) command -v apt-get >/dev/null && sudo apt-get install tool ;;
	use)
		[ -d "$(vm_dir)/$1" ] || { vm install "$1"; return; }
		export PATH="$(vm_dir)/$1:$PATH"
		hash -r ;;
	esac
}
`

func TestOrdinaryScriptsRunAsWithoutShims(t *testing.T) {
	t.Parallel()
	rig.Need(t, "autoconf")
	rig.Need(t, "ldd")
	m := rig.Installed(t, "")
	m.Write("configure.ac", scriptsConfigure)
	m.Write("settings.in", "tax=@enable_tax@\n")
	m.Write(m.Home+"/.vm/vm.sh", scriptsManager)
	m.Write(m.Home+"/.vm/2/tool", "#!/usr/bin/env bash\necho \"tool 2: $*\"\n")
	m.Exec("autoconf").OK()
	helpers, shimmed := strings.TrimSpace(m.Git("--exec-path")), m.Shimmed()
	for text, says := range map[string]string{
		"./configure -q --enable-tax && sh config.status -q && cat settings": "tax=yes",
		"bash configure --help":                                               "--enable-tax",
		`bash "$(command -v ldd)" /bin/sh | cut -d'(' -f1`:                    "libc",
		"git submodule status && git submodule foreach true && echo none":     "none",
		"git request-pull HEAD . HEAD 2>&1 | head -n 1":                       "changes since",
		"PATH=$PATH:" + helpers + " sh " + helpers + "/git-mergetool -h 2>&1": "usage",
		". ~/.vm/vm.sh && vm use 2 && tool build":                             "tool 2: build",
	} {
		plain, guarded := m.Exec("/bin/bash", "-c", text).Says(says), shimmed.Exec("/usr/bin/env", "bash", "-c", text)
		if guarded.Status != plain.Status || guarded.Stdout != plain.Stdout || guarded.Stderr != plain.Stderr {
			t.Errorf("%s\nwithout shims: %d %q %q\nwith them: %d %q %q",
				text, plain.Status, plain.Stdout, plain.Stderr, guarded.Status, guarded.Stdout, guarded.Stderr)
		}
	}
	m.Relay("check", "--", ". ~/.vm/vm.sh; vm install 3").Exits(1).Says("remote-exec")
}

// TestTheMachinesScriptsAreNeverUnreadable only judges them. Some really write
// outside the workspace, so that is no false refusal, except for git's own.
func TestTheMachinesScriptsAreNeverUnreadable(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	helpers := strings.TrimSpace(m.Git("--exec-path"))
	shebang := regexp.MustCompile(`^#! ?\S*/(env )?(ba|da)?sh\b`)
	var scripts []string
	var requests strings.Builder
	for _, dir := range []string{"/usr/bin", helpers} {
		paths, _ := filepath.Glob(dir + "/*")
		for _, path := range paths {
			if shebang.Match(scriptsHead(path)) {
				scripts = append(scripts, path)
				_ = json.NewEncoder(&requests).Encode(map[string]string{"cmd": "bash '" + path + "' README.md"})
			}
		}
	}
	answers := checkLines(m, requests.String())
	if len(scripts) < 10 || len(answers) != len(scripts) {
		t.Fatalf("%d answers for %d scripts", len(answers), len(scripts))
	}
	for i, answer := range answers {
		if answer.Rule == "unreadable" || answer.Rule != "" && strings.HasPrefix(scripts[i], helpers) {
			t.Errorf("%s: %s: %s", scripts[i], answer.Rule, answer.Reason)
		}
	}
}

func scriptsHead(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	head := make([]byte, 64)
	n, _ := f.Read(head)
	return head[:n]
}
