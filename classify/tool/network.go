package tool

import (
	"cmp"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(networkTools) }

// networkTools reach a host that their arguments name.
var networkTools = []Tool{
	{Names: "wget", Run: runWget, Options: "O,output-document= P,directory-prefix= o,output-file=write a,append-output=keep i,input-file=read " +
		"e,execute= post-file=read body-file=read private-key=read load-cookies=read save-cookies=write config=read B,base= n= t,tries= T,timeout= " +
		"w,wait= waitretry= Q,quota= l,level= A,accept= R,reject= D,domains= I,include-directories= X,exclude-directories= U,user-agent= header= " +
		"post-data= body-data= method= user= password= http-user= http-password= ftp-user= ftp-password= proxy-user= proxy-password= referer= " +
		"limit-rate= bind-address= dns-timeout= connect-timeout= read-timeout= progress= cut-dirs= certificate= ca-certificate= ca-directory= " +
		"secure-protocol= max-redirect= exclude-domains= accept-regex= reject-regex= restrict-file-names= retry-on-http-error= compression= " +
		"spider no-proxy h:help V:help"},
	{Names: "http https httpie xh xhs", Style: Exact, Run: runHTTPie, Options: "o,output= a,auth= A,auth-type= p,print= s,style= pretty= session= " +
		"session-read-only= proxy= verify= cert= cert-key=read timeout= max-redirects= raw= boundary= format-options= default-scheme= ssl= offline:dry"},
	{Names: "aria2c axel", Run: runDownloader, Options: "o,out,output= d,dir=dir i,input-file=read x,max-connection-per-server= s,split= j= k= n= " +
		"all-proxy=url http-proxy=url https-proxy=url header= U,user-agent= l,log=write"},
	{Names: "lynx w3m links elinks", Style: SingleDash, Operands: "link...", Run: download},
	{Names: "yt-dlp youtube-dl httrack lwp-download lwp-request GET POST HEAD", Options: "o,output= P,paths=keep", Operands: "link...", Run: download},
	{Names: "ab wrk hey siege oha bombardier autocannon h2load wait-on lighthouse", Options: "H,header= d= T= A=", Operands: "link..."},
	{Names: "websocat wscat", Options: "c,connect=url H,header= origin=", Operands: "link...", Run: download},
	{Names: "grpcurl", Style: SingleDash | Exact, Operands: "host text...", Options: "d= H= rpc-header= proto= protoset= import-path= cacert= cert= key=read " +
		"authority= max-time= connect-timeout= format= servername="},
	{Names: "nc ncat netcat nc.openbsd nc.traditional", Run: runNetcat, Options: "l,listen U,unixsock e,exec= c,sh-exec= p,source-port= s,source= w,wait= " +
		"i,idle-timeout= q= x,proxy=host X,proxy-type= P= proxy-auth= T= I= O= M= m= W= G= o,output=write h:help"},
	{Names: "socat", Style: Raw, Run: runSocat},
	{Names: "telnet", Options: "l= b= e= n= S= X=", Run: runNetcat},
	{Names: "ftp tftp ncftp lftp", Options: "u= p P= e= c= f=read o=write", Operands: "url text...", Run: download},
	{Names: "ping ping6 fping", Options: "c= i= I= l= m= M= p= Q= s= S= t= T= w= W= h:help", Operands: "host..."},
	{Names: "traceroute traceroute6 tracepath mtr", Options: "f= g= i= m= p= q= s= t= w= z= c= h:help", Operands: "host text..."},
	{Names: "nslookup", Style: SingleDash, Operands: "host..."},
	{Names: "host", Options: "t= c= N= R= W= m= p=", Operands: "host..."},
	{Names: "whois", Options: "h,host=host p,port=", Operands: "host"},
	{Names: "dig drill kdig delv", Options: "b= c= f=read k= p= q=host t= x=host y= h:help v:help", Run: runDig},
	{Names: "nmap masscan", Style: SingleDash | Exact, Operands: "host...", Options: "p= ports= top-ports= script= script-args= iL=read oN=write oX=write oG=write " +
		"oA=write e= S= D= g= exclude= min-rate= max-rate= rate= max-retries= host-timeout="},
	{Names: "iperf", Options: "c,client=host"},
	{Names: "smbclient", Run: func(c Call, a *Args) string { return connectTo(c, strings.TrimLeft(a.Operand(0), `/\`)) }},
	{Names: "mail mailx sendmail mutt msmtp swaks", Options: "s,subject= a,A,attach= c= b= f,from= r= server=host to=host", Run: runMail},
	{Names: "ngrok", Subs: []Tool{{Names: "http tcp tls start", Run: tunnelThrough("ngrok.com")}}},
	{Names: "cloudflared", Subs: []Tool{{Names: "tunnel", Run: tunnelThrough("trycloudflare.com")}}},
	{Names: "lt localtunnel", Run: tunnelThrough("localtunnel.me")},
}

func connectTo(c Call, url string) string {
	c.ConnectURL(url)
	return action.Downloaded
}

func tunnelThrough(service string) func(Call, *Args) string {
	return func(c Call, _ *Args) string { return connectTo(c, service) }
}

// listedURLs returns the operands, and the URLs in the file given with -i.
func listedURLs(c Call, a *Args) []string {
	urls := a.Operands
	if name := a.Value("i"); name != "" {
		for line := range strings.Lines(c.Content(name)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				urls = append(urls, line)
			}
		}
	}
	return urls
}

func runWget(c Call, a *Args) string {
	for _, setting := range a.Values("e") {
		if name, value, _ := strings.Cut(setting, "="); strings.HasSuffix(strings.TrimSpace(name), "_proxy") && !strings.HasPrefix(name, "use") && !strings.HasPrefix(name, "no") {
			c.ConnectURL(value)
		}
	}
	for _, url := range listedURLs(c, a) {
		if c.ConnectURL(url); !a.Has("no-proxy") {
			c.ConnectURL(c.proxyFor(ParseURL(url)))
		}
		if !a.Has("O", "spider") {
			c.save(joinName(cmp.Or(a.Value("P"), "."), remoteName(url)))
		}
	}
	return c.save(a.Value("O"))
}

// save reports a download into a file, and returns what is printed instead.
func (c Call) save(name string) string {
	if name == "-" || name == "/dev/stdout" {
		return action.Downloaded
	}
	c.Write(name)
	c.wrote(name, action.Downloaded)
	return action.Unknown
}

func runDownloader(c Call, a *Args) string {
	for _, url := range listedURLs(c, a) {
		if c.connectIfURL(url) || !action.Known(url) {
			c.save(cmp.Or(a.Value("o"), remoteName(url)))
		}
	}
	return action.Unknown
}

// runHTTPie reads "[METHOD] URL [ITEM...]", where ":3000/x" is localhost.
func runHTTPie(c Call, a *Args) string {
	if first := a.Operand(0); len(a.Operands) > 1 && strings.Trim(first, letters) == "" && first != "localhost" {
		a.Operands = a.From(1)
	}
	for _, item := range a.From(1) {
		if key, file, ok := strings.Cut(item, "@"); ok && !strings.ContainsAny(strings.TrimRight(key, ":="), ":=") {
			file, _, _ = strings.Cut(file, ";")
			c.Read(c.expandHome(file))
		}
	}
	if a.Dry {
		return action.Unknown
	}
	url := a.Operand(0)
	if rest, ok := strings.CutPrefix(url, "://"); ok {
		url = rest
	} else if strings.HasPrefix(url, ":") {
		url = "localhost" + url
	}
	c.ConnectURL(url)
	for _, proxy := range a.Values("proxy") {
		_, proxy, _ = strings.Cut(proxy, ":")
		c.ConnectURL(proxy)
	}
	return c.save(cmp.Or(a.Value("o"), "-"))
}

func runNetcat(c Call, a *Args) string {
	if !a.Has("l", "U") {
		c.Connect(a.Operand(0), smallNumber(a.Operand(1)))
	}
	c.Stdin = action.Downloaded
	if command := cmp.Or(a.Value("exec"), a.Value("sh-exec")); command != "" {
		c.Host.Shell(c, command)
	}
	return action.Downloaded
}

func runSocat(c Call, a *Args) string {
	var commands []string
	oneWay, first, networked := false, true, false
	for _, word := range a.Operands {
		if len(word) > 1 && word[0] == '-' {
			oneWay = oneWay || word == "-u"
			continue
		}
		address, _, _ := strings.Cut(word, ",")
		kind, target, _ := strings.Cut(address, ":")
		switch kind = strings.TrimSuffix(strings.ToLower(kind), "-connect"); strings.TrimRight(kind, "46a") {
		case "tcp", "udp", "sctp", "ssl", "openssl", "udp-sendto", "udp-datagram", "udp4-sendto":
			c.ConnectURL(target)
			networked = true
		case "socks", "socks5", "proxy":
			proxy, rest, _ := strings.Cut(target, ":")
			c.ConnectURL(proxy)
			c.ConnectURL(rest)
			networked = true
		case "exec", "system", "shell":
			commands = append(commands, strings.Trim(target, `'"`))
		case "file", "open", "gopen", "create", "creat":
			if first || !oneWay && !strings.HasPrefix(kind, "creat") {
				c.Read(target)
			} else {
				c.Write(target)
			}
		}
		first = false
	}
	if networked {
		c.Stdin = action.Downloaded
	}
	for _, command := range commands {
		c.Host.Shell(c, command)
	}
	return c.Filtered()
}

// runDig counts the name as well as the server: a query carries it out.
func runDig(c Call, a *Args) string {
	for _, word := range a.Operands {
		if !strings.HasPrefix(word, "+") && strings.ContainsAny(word, ".@\x00") {
			c.Connect(strings.TrimPrefix(word, "@"), 0)
		}
	}
	return action.Downloaded
}

func runMail(c Call, a *Args) string {
	c.Read(a.Value("a"))
	for _, recipient := range a.Operands {
		if strings.Contains(recipient, "@") {
			c.ConnectURL(recipient)
		}
	}
	return action.Unknown
}
