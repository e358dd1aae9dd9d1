package tool

import (
	"cmp"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(curlTools) }

var curlTools = []Tool{{Names: "curl curlie", Style: Raw, Run: runCurl}}

var curlOptions = Options("url= o,output= O,remote-name remote-name-all output-dir= K,config= q,disable g,globoff I,head h:help V:help M,manual:help "+
	"d,data,data-ascii,data-binary,json= data-urlencode,url-query,variable= data-raw= F,form= form-string= T,upload-file= H,header,proxy-header= "+
	"w,write-out= b,cookie= c,cookie-jar=write D,dump-header=write trace=write trace-ascii=write stderr=write libcurl=write etag-save=write "+
	"etag-compare=read hsts=write alt-svc=write key=read proxy-key=read E,cert= proxy-cert= cacert= capath= netrc-file=read n,netrc netrc-optional "+
	"x,proxy,proxy1.0,preproxy,socks4,socks4a,socks5,socks5-hostname= noproxy= resolve= connect-to= doh-url=url dns-servers=host ipfs-gateway=url "+
	"unix-socket,abstract-unix-socket= X,request= request-target= A,user-agent= e,referer= u,user= U,proxy-user= m,max-time= connect-timeout= "+
	"r,range= C,continue-at= z,time-cond= y,speed-time= Y,speed-limit= P,ftp-port= Q,quote= t,telnet-option= retry= retry-delay= retry-max-time= "+
	"limit-rate= rate= max-filesize= max-redirs= interface= local-port= keepalive-time= keepalive-cnt= expect100-timeout= happy-eyeballs-timeout-ms= "+
	"aws-sigv4= oauth2-bearer= cert-type= key-type= pass= ciphers= tls13-ciphers= curves= crlfile= pinnedpubkey= pubkey= engine= egd-file= random-file= "+
	"proto= proto-default= proto-redir= tls-max= tlsauthtype= tlsuser= tlspassword= create-file-mode= delegation= dns-interface= dns-ipv4-addr= "+
	"dns-ipv6-addr= ftp-account= ftp-alternative-to-user= ftp-method= ftp-ssl-ccc-mode= hostpubmd5= hostpubsha256= krb= login-options= mail-auth= "+
	"mail-from= mail-rcpt= parallel-max= sasl-authzid= service-name= tftp-blksize= trace-config= haproxy-clientip= ech= ip-tos= vlan-priority= "+
	"proxy-cacert= proxy-capath= proxy-cert-type= proxy-ciphers= proxy-crlfile= proxy-key-type= proxy-pass= proxy-pinnedpubkey= proxy-service-name= "+
	"proxy-tls13-ciphers= proxy-tlsauthtype= proxy-tlspassword= proxy-tlsuser= socks5-gssapi-service= "+
	// These flags are listed because they begin the names of options with values.
	"ssl tlsv1 socks5-gssapi ftp-ssl ftp-ssl-ccc parallel crlf proxy-tlsv1 http2", 0)

func runCurl(c Call, raw *Args) string {
	a := curlOptions(raw.Operands)
	if a.Help {
		return action.Unknown
	}
	if words := curlConfigs(c, a); len(words) > 0 {
		a = curlOptions(append(words, raw.Operands...))
	}
	a.applyRoles(c)
	curlUploads(c, a)
	var urls []string
	for _, url := range append(a.Values("url"), a.Operands...) {
		if a.Has("g") {
			urls = append(urls, url)
		} else {
			urls = append(urls, curlGlob(url)...)
		}
	}
	output := action.Unknown
	for _, url := range urls {
		output = curlTransfer(c, a, url, output)
	}
	return curlOutputs(c, a, urls, output)
}

// curlConfigs returns the options in .curlrc and in the files given with -K.
func curlConfigs(c Call, a *Args) []string {
	var words []string
	if !a.Has("q") {
		dir := cmp.Or(c.Getenv("CURL_HOME"), c.expandHome("~"))
		if text := c.Content(joinName(dir, ".curlrc")); action.Known(text) {
			words = curlConfigWords(text)
		}
	}
	const maxFiles = 8 // a config file may name another, or itself
	for files, n := a.Values("K"), 0; len(files) > 0 && n < maxFiles; n++ {
		a.apply(c, roleRead, files[0])
		more := curlConfigWords(c.Content(files[0]))
		words = append(words, more...)
		files = append(files[1:], curlOptions(more).Values("K")...)
	}
	return words
}

// curlConfigWords turns lines of "name = value" into a command line.
func curlConfigWords(text string) []string {
	var words []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if line[0] == 0 {
			words = append(words, line) // it may be any URL
			continue
		}
		name, value := line, ""
		if i := strings.IndexAny(line, " \t=:"); i > 0 {
			name, value = line[:i], strings.TrimLeft(line[i:], " \t=:")
		}
		if name[0] != '-' {
			name = "--" + name
		}
		if quoted, ok := strings.CutPrefix(value, `"`); ok {
			value, _ = cutUnescaped(quoted, '"')
		} else {
			value, _, _ = strings.Cut(value, " ")
		}
		if strings.HasPrefix(name, "--") && name != "--"+line && name != line {
			words = append(words, name+"="+value)
		} else {
			words = append(words, name+value)
		}
	}
	return words
}

// curlGlob expands {a,b} where it could change the host.
func curlGlob(url string) []string {
	const maxURLs = 64
	var done []string
	for pending := []string{url}; len(pending) > 0; pending = pending[1:] {
		before, rest, _ := strings.Cut(pending[0], "{")
		choices, after, closed := strings.Cut(rest, "}")
		if addr := ParseURL(before); !closed || addr.Path != "" && addr.Scheme != "file" {
			done = append(done, pending[0])
			continue
		}
		for choice := range strings.SplitSeq(choices, ",") {
			if len(done)+len(pending) > maxURLs {
				return []string{action.Unknown}
			}
			pending = append(pending, before+choice+after)
		}
	}
	return done
}

// curlUploads reports the files that go into a request.
func curlUploads(c Call, a *Args) {
	for _, o := range a.Opts {
		file := ""
		switch o.Name {
		case "d", "H", "w":
			if name, ok := strings.CutPrefix(o.Value, "@"); ok {
				file = name
			}
		case "data-urlencode":
			if i := strings.IndexAny(o.Value, "=@"); i >= 0 && o.Value[i] == '@' {
				file = o.Value[i+1:]
			}
		case "F":
			if _, value, _ := strings.Cut(o.Value, "="); strings.HasPrefix(value, "@") || strings.HasPrefix(value, "<") {
				file, _, _ = strings.Cut(value[1:], ";")
			}
		case "b":
			if !strings.Contains(o.Value, "=") {
				file = o.Value
			}
		case "T":
			file = o.Value
		}
		a.apply(c, roleRead, strings.Trim(file, `"`))
	}
}

// curlTransfer reports where one URL leads, and returns the output so far.
func curlTransfer(c Call, a *Args, url, output string) string {
	addr := ParseURL(url)
	switch {
	case addr.Scheme == "file" && a.Has("T"):
		c.Write(addr.Path)
		return output
	case addr.Scheme == "file":
		c.Read(addr.Path)
		return output
	case a.Has("unix-socket"):
		return action.Downloaded
	case addr.Scheme == "" && addr.Port == 0:
		addr.Port = schemePorts["http"]
	}
	pinned := false
	for _, rule := range a.Values("resolve") { // HOST:PORT:ADDRESS[,ADDRESS]
		if parts := strings.SplitN(rule, ":", 3); len(parts) == 3 {
			pinned = pinned || parts[0] == addr.Host && smallNumber(parts[1]) == addr.Port && parts[2] != ""
			for address := range strings.SplitSeq(parts[2], ",") {
				c.Connect(address, smallNumber(parts[1]))
			}
		}
	}
	for _, rule := range a.Values("connect-to") { // HOST:PORT:HOST:PORT
		if parts := strings.SplitN(rule, ":", 3); len(parts) == 3 {
			host, port := splitPort(parts[2])
			c.Connect(host, cmp.Or(smallNumber(port), addr.Port))
		}
	}
	proxy, given := a.Lookup("x")
	if !given {
		proxy = c.proxyFor(addr)
	}
	if bypassesProxy(a.Value("noproxy"), addr.Host) {
		proxy = ""
	}
	if !pinned || proxy != "" {
		c.Connect(addr.Host, addr.Port)
	}
	c.ConnectURL(proxy)
	return action.Downloaded
}

// proxyFor returns the proxy that the environment sets for an address, or "".
func (c Call) proxyFor(addr Address) string {
	if bypassesProxy(cmp.Or(c.Getenv("no_proxy"), c.Getenv("NO_PROXY")), addr.Host) {
		return ""
	}
	name := cmp.Or(addr.Scheme, "http") + "_proxy"
	return cmp.Or(c.Getenv(name), c.Getenv(strings.ToUpper(name)), c.Getenv("all_proxy"), c.Getenv("ALL_PROXY"))
}

func bypassesProxy(list, host string) bool {
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimLeft(entry, " .")
		if entry == "*" || entry != "" && (host == entry || strings.HasSuffix(host, "."+entry)) {
			return true
		}
	}
	return false
}

// curlOutputs reports the files that get the responses, and returns what is
// left for standard output.
func curlOutputs(c Call, a *Args, urls []string, output string) string {
	files := a.Values("o")
	if a.Has("O", "remote-name-all") {
		for _, url := range urls {
			files = append(files, remoteName(url))
		}
	}
	saved := 0
	for _, name := range files {
		if name == "-" || name == "/dev/stdout" {
			continue
		}
		if dir := a.Value("output-dir"); dir != "" {
			name = joinName(dir, name)
		}
		c.Write(name)
		c.wrote(name, output)
		saved++
	}
	if saved >= len(urls) {
		return action.Unknown
	}
	return output
}

// remoteName returns the name under which a download is saved by default.
func remoteName(url string) string {
	path, _, _ := strings.Cut(ParseURL(url).Path, "?")
	name := path[strings.LastIndexByte(path, '/')+1:]
	if name == "" && !action.Known(url) {
		name = action.Unknown
	}
	return "./" + cmp.Or(name, "index.html")
}
