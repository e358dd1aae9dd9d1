package gitconfig_test

import (
	"strings"
	"testing"

	"agentrelay/internal/gitconfig"
)

func TestRunsProgram(t *testing.T) {
	for want, settings := range map[bool][]string{
		true: {
			"core.hooksPath=x", "core.hooksPath=", "CORE.FSMONITOR=./x", "core.pager=less", "core.sshCommand=ssh -i key",
			"filter.a.b.clean=x", "filter..smudge=x", "filter.x.clean=true", "diff.x.textconv=x", "merge.x.driver=x",
			"alias.x=!sh", "alias.x=-c core.pager=sh log", "pager.log=x", "credential.https://example.com.helper=x",
			"include.path=x", "includeIf.gitdir:/a.b/.path=x", "gpg.ssh.program=x", "submodule.x.update=!x",
			"remote.origin.url=ext::sh", "url.ext::sh.insteadOf=x", "protocol.ext.allow=always", "lfs.extension.x.clean=x",
		},
		false: {
			"user.name=x", "core.pager=cat", "core.editor=true", "core.fsmonitor=false", "pager.log=false", "alias.st=status",
			"credential.helper=", "filter.lfs.required=true", "merge.ours.driver=true", "submodule.x.update=rebase",
			"remote.origin.url=https://example.com/x", "protocol.file.allow=always", "nodot=x", "=x",
		},
	} {
		for _, setting := range settings {
			if key, value, _ := strings.Cut(setting, "="); gitconfig.RunsProgram(key, value) != want {
				t.Errorf("%s: want %v", setting, want)
			}
		}
	}
}
