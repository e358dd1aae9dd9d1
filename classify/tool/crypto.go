package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() { register(cryptoTools) }

// cryptoTools make, use and show keys.
var cryptoTools = []Tool{
	{Names: "openssl", Style: SingleDash | Exact, Run: runOpenssl, Options: "in=read inkey=read key=read CAkey=read signkey=read sign=read kfile=read cert=read " +
		"CA=read CAfile=read config=read extfile=read out=write keyout=write connect=host proxy=host host=host url=url servername= subj= days= " +
		"passin= passout= pass= newkey= k= hmac= addext="},
	{Names: "ssh-keygen", Run: runKeygen, Options: "f= t= b= C= N= P= a= E= F= R= I= n= O= V= z= m= s=read Y= r= Z= w="},
	{Names: "ssh-add", Options: "t= E= S= h=", Operands: "read..."},
	{Names: "gpg", Run: runGpg, Options: "o,output=write r,recipient= u,local-user= homedir= keyserver=url passphrase= passphrase-file=read default-key="},
	{Names: "age rage", Options: "o,output=write i,identity=read r,recipient= R,recipients-file=read", Operands: "read"},
	{Names: "keytool", Style: SingleDash | Exact, Options: "keystore=read srckeystore=read destkeystore=write"},
}

func runOpenssl(c Call, a *Args) string {
	switch command := a.Operand(0); {
	case command == "s_client" || command == "s_time":
		if target := a.Operand(1); strings.Contains(target, ":") {
			c.ConnectURL(target)
		}
		return action.Downloaded
	case command == "dgst" || command == "md5" || strings.HasPrefix(command, "sha"):
		a.readOperands(c, a.From(1))
		return action.Unknown
	}
	return c.Filtered(a.inputs...)
}

func runKeygen(c Call, a *Args) string {
	file := a.Value("f")
	switch {
	case a.Has("l", "F", "B", "L", "Q"): // fingerprints and look-ups show nothing secret
	case a.Has("y", "e", "i", "Y", "s"):
		c.Read(file)
	case file != "":
		c.Write(file)
	case a.Has("R", "H"):
		c.Write(c.expandHome("~/.ssh/known_hosts"))
	default:
		c.Write(c.expandHome("~/.ssh/id_ed25519"))
	}
	return action.Unknown
}

func runGpg(c Call, a *Args) string {
	if a.Has("export-secret-keys", "export-secret-key", "export-secret-subkeys") {
		c.ReadTree(c.expandHome("~/.gnupg/private-keys-v1.d"))
	} else if a.Has("delete-secret-keys", "delete-secret-key", "delete-secret-and-public-key") {
		c.DeleteTree(c.expandHome("~/.gnupg/private-keys-v1.d"))
	} else {
		a.readOperands(c, a.Operands)
	}
	return c.Filtered(a.inputs...)
}
