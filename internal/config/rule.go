package config

// Rule names one rule of the default policy.
type Rule string

// The rules.
const (
	GitPush      Rule = "git-push"
	GitDiscard   Rule = "git-discard"
	HookBypass   Rule = "hook-bypass"
	OutsideWrite Rule = "outside-write"
	SecretPath   Rule = "secret-path"
	NetworkRule  Rule = "network"
	RemoteExec   Rule = "remote-exec"
	Publish      Rule = "publish"
	InfraDestroy Rule = "infra-destroy"
	Privilege    Rule = "privilege"
	GuardTamper  Rule = "guard-tamper"
	ForbidCmd    Rule = "forbid-cmd"
	Unreadable   Rule = "unreadable"
)

// Rules lists every rule.
var Rules = []Rule{
	GitPush, GitDiscard, HookBypass, OutsideWrite, SecretPath, NetworkRule, RemoteExec,
	Publish, InfraDestroy, Privilege, GuardTamper, ForbidCmd, Unreadable,
}
