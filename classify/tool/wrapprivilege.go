package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() { register(privilegeWrappers) }

const asAnotherUser = "runs a command as another user"

// privilegeWrappers start a command with rights that the caller lacks.
var privilegeWrappers = []Tool{
	{Names: "sudo sudo-rs gsudo", Style: InOrder, Run: runSudo,
		Options: `u,user= g,group= C,close-from= D,chdir=dir h,host=? p,prompt= R,chroot= r,role= t,type= T,command-timeout=
			U,other-user= E,preserve-env=? e,edit l,list i,login s,shell V:help K,remove-timestamp k,reset-timestamp`},
	{Names: "sudoedit", Operands: "write...", Options: "u,user= g,group= p,prompt=", Does: action.Privilege, Detail: "edits a file as another user"},
	{Names: "doas", Style: InOrder, Options: "u= C= a=", Does: action.Privilege, Detail: asAnotherUser, Run: startsOrShell(0)},
	{Names: "pkexec run0 pfexec please gksudo kdesudo", Style: InOrder, Does: action.Privilege, Detail: asAnotherUser, Run: startsOrShell(0),
		Options: "u,user= g,group= D,chdir=dir setenv= unit= property= nice="},
	{Names: "gosu su-exec", Style: InOrder, Does: action.Privilege, Detail: asAnotherUser, Run: startsFrom(1)},
	{Names: "su runuser", Does: action.Privilege, Detail: asAnotherUser, Run: runSu,
		Options: "c,command,session-command= s,shell= g,group= G,supp-group= w,whitelist-environment= u,user="},
	{Names: "sg newgrp", Options: "c=", Run: runSg},
	{Names: "chroot", Style: InOrder, Options: "userspec= groups=", Does: action.Privilege, Detail: "changes the root folder", Run: runChroot},
	{Names: "nsenter", Style: InOrder, Does: action.Privilege, Detail: "enters another process's namespaces", Run: startsOrShell(0),
		Options: "t,target= S,setuid= G,setgid= W,wdns= m=? u=? i=? n=? p=? C=? U=? T=? r=? w=?"},
	{Names: "setpriv", Style: InOrder | Exact, Run: startsFrom(0),
		Options: "reuid= regid= ruid= euid= rgid= egid= groups= inh-caps= ambient-caps= bounding-set= securebits= pdeathsig= d,dump:help"},
	{Names: "systemd-run", Style: InOrder | Exact, Run: runSystemdRun,
		Options: `u,unit= p,property= E,setenv= M,machine= H,host= description= slice= uid= gid= nice= working-directory=dir service-type=
			on-active= on-boot= on-startup= on-unit-active= on-unit-inactive= on-calendar= timer-property= user`},
}

func runSudo(c Call, a *Args) string {
	if len(a.Operands) == 0 && len(a.Opts) == 1 && (a.Has("K", "k") || a.Has("h") && a.Value("h") == "") {
		return action.Unknown
	}
	c.Report(action.Privilege, asAnotherUser)
	c, argv := c.withAssignments(a.Operands)
	switch {
	case a.Has("l"):
		return action.Unknown
	case a.Has("e"):
		for _, name := range argv {
			c.Write(name)
		}
		return action.Unknown
	case len(argv) == 0 && a.Has("s", "i"):
		return c.Start([]string{"sh"})
	}
	return c.startWrapped(argv)
}

func runSu(c Call, a *Args) string {
	if text, ok := a.Lookup("c"); ok {
		return c.Host.Shell(c, text)
	}
	if a.Has("u") {
		return c.startWrapped(a.Operands)
	}
	skipped := 1 // the user
	if a.Operand(0) == "-" {
		skipped++
	}
	return c.Start(append([]string{"sh"}, a.From(skipped)...))
}

// runSg tells the system's sg from ast-grep, which goes by that name too.
func runSg(c Call, a *Args) string {
	const astGrep vocabulary = "run scan test new lsp -p --pattern -l --lang"
	if c.Name() == "sg" && len(c.Argv) > 1 && astGrep.has(c.Argv[1]) {
		c.Argv = append([]string{"ast-grep"}, c.Argv[1:]...)
		return Run(c)
	}
	c.Report(action.Privilege, "runs a command in another group")
	return c.Host.Shell(c, strings.Join(append(a.Values("c"), a.From(1)...), " "))
}

// runChroot treats the new root as another machine, since its paths are not ours.
func runChroot(c Call, a *Args) string {
	c.Remote = c.Remote || a.Operand(0) != "/"
	return startsOrShell(1)(c, a)
}

func runSystemdRun(c Call, a *Args) string {
	if !a.Has("user") {
		c.Report(action.Privilege, "starts a service of the whole machine")
	}
	c, _ = c.withAssignments(a.Values("E"))
	return c.startWrapped(a.Operands)
}
