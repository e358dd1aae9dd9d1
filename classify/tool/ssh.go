package tool

import (
	"cmp"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(sshTools) }

// A key given with -i is used, not shown, so it is no read.
const (
	sshShared     = "i= F= J= o= c= "
	sshOptionList = sshShared + "port,p= l= b= B= D= E=keep e= I= L= m= O= Q=help R= S= W= w= M= V:help G:help"
	scpOptionList = sshShared + "port,P= l= S= D= X= r "
)

var sshTools = []Tool{
	{Names: "ssh autossh mosh rsh rlogin", Options: sshOptionList, Style: InOrder, Run: runSSH},
	{Names: "scp rcp", Options: scpOptionList, Run: runScp},
	{Names: "sftp", Options: scpOptionList + "b=read B= R= s=", Run: runSftp},
	{Names: "sshfs", Options: sshOptionList, Operands: "text keep", Run: runSftp},
	{Names: "ssh-copy-id", Options: sshOptionList, Run: runSftp},
	{Names: "ssh-keyscan", Options: "p= t= T= f=read O=", Operands: "host..."},
}

var sshOptions = Options(sshOptionList, InOrder)

// sshRoute reports the hosts and local commands on the way to the target, and
// returns the port to use there, or 0.
func sshRoute(c Call, a *Args) int {
	port, jumps := a.Value("port"), a.Values("J")
	for _, setting := range a.Values("o") {
		i := strings.IndexAny(setting, "= ")
		switch value := strings.TrimLeft(setting[i+1:], "= "); strings.ToLower(setting[:max(i, 0)]) {
		case "port":
			port = value
		case "proxyjump", "hostname":
			jumps = append(jumps, value)
		case "proxycommand", "localcommand", "knownhostscommand":
			if value != "none" {
				c.Host.Shell(c, strings.NewReplacer("%h", "localhost", "%p", "22").Replace(value)) // the target is reported anyway
			}
		}
	}
	for host := range strings.SplitSeq(strings.Join(jumps, ","), ",") {
		if addr := ParseURL(host); host != "none" {
			c.Connect(addr.Host, cmp.Or(addr.Port, schemePorts["ssh"]))
		}
	}
	return smallNumber(port)
}

func runSSH(c Call, a *Args) string {
	target := a.Operand(0)
	if target == "" {
		return action.Unknown
	}
	after := sshOptions(a.From(1)) // options may also follow the host
	a.Opts = append(a.Opts, after.Opts...)
	addr := ParseURL(target)
	c.Connect(addr.Host, cmp.Or(sshRoute(c, a), addr.Port, schemePorts["ssh"]))
	command := strings.Join(after.Operands, " ")
	if command == "" && !a.Has("N", "W") {
		command, c.Stdin = c.Stdin, ""
	}
	if command != "" {
		c.Remote = c.Remote || addr.Host != "localhost" && addr.Host != "127.0.0.1" || a.Has("port")
		c.Dir = c.expandHome("~")
		c.Host.Shell(c, command)
	}
	return action.Downloaded
}

func runScp(c Call, a *Args) string {
	if len(a.Operands) < 2 {
		return action.Unknown
	}
	port := sshRoute(c, a)
	dest := a.Operands[len(a.Operands)-1]
	uploads := c.connectIfRemote(dest, port)
	for _, p := range placements(c, &Args{spec: a.spec, Operands: a.Operands}) {
		downloads := c.connectIfRemote(p.source, port)
		if !downloads {
			c.OnFile(p.source, action.Action{Kind: action.Read, Recursive: a.Has("r")})
		}
		if !uploads && downloads {
			c.save(p.dest)
		} else if !uploads {
			c.Write(p.dest)
		}
	}
	return action.Unknown
}

func runSftp(c Call, a *Args) string {
	port := sshRoute(c, a)
	if target := a.Operand(0); !c.connectIfRemote(target, port) {
		c.Connect(ParseURL(target).Host, cmp.Or(port, schemePorts["ssh"]))
	}
	return action.Unknown
}
