package tool

import (
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/realpath"
)

func init() { register(readerTools) }

// readerTools show or transform the content of files.
var readerTools = []Tool{
	{Names: "head ghead", Options: "n,lines= c,bytes=", Operands: "read...", Run: selectLines},
	{Names: "tail gtail", Options: "n,lines= c,bytes= s,sleep-interval= pid= follow=?", Operands: "read...", Run: selectLines},
	{Names: "sort gsort", Operands: "read...", Run: reorderLines, Options: "o,output=write k,key= t,field-separator= S,buffer-size= " +
		"T,temporary-directory= parallel= files0-from=read random-source=read compress-program= batch-size="},
	{Names: "uniq", Options: "f,skip-fields= s,skip-chars= w,check-chars=", Operands: "read write", Run: reorderLines},
	{Names: "tac", Options: "s,separator=", Operands: "read...", Run: reorderLines},
	{Names: "shuf", Options: "o,output=write n,head-count= i,input-range= random-source=read", Operands: "read", Run: selectLines},
	{Names: "less more most pg zless zmore", Options: "p,pattern= o,log-file=write O=write x,tabs= P,prompt=", Operands: "read..."},
	{Names: "nl", Options: "b,body-numbering= d= f= h= i= l= n,number-format= s,number-separator= v,starting-line-number= w,number-width=", Operands: "read..."},
	{Names: "cut", Options: "b,bytes= c,characters= d,delimiter= f,fields= output-delimiter=", Operands: "read..."},
	{Names: "paste", Options: "d,delimiters=", Operands: "read..."},
	{Names: "join", Options: "a= e= o= t= v= 1= 2= j=", Operands: "read..."},
	{Names: "column", Options: "s,separator= o,output-separator= c= N,table-columns=", Operands: "read..."},
	{Names: "fold fmt pr expand unexpand", Options: "w,width= p,prefix= h,header=", Operands: "read..."},
	{Names: "od hexdump hd hexyl", Options: "A= j= N= t,format= n,length= s,skip= e=", Operands: "read..."},
	{Names: "strings", Options: "n,bytes= t,radix= e,encoding=", Operands: "read..."},
	{Names: "iconv", Options: "f,from-code= t,to-code= o,output=write", Operands: "read..."},
	{Names: "look", Operands: "text read"},
	{Names: "comm tsort ptx pv base32 basenc zcat gzcat bzcat xzcat zstdcat lz4cat uuencode ccat lolcat glow pygmentize highlight " +
		"csvlook csvcut xmllint pdftotext objdump readelf nm", Operands: "read..."},
	{Names: "wc cksum sum b2sum b3sum md5 md5sum shasum sha1sum sha224sum sha256sum sha384sum sha512sum", Options: "a,algorithm= files0-from=read", Operands: "read...", Run: summarize},
	{Names: "diff colordiff sdiff diff3 cmp delta difft vimdiff zdiff", Run: runDiff, Options: "r,recursive U= C= I,ignore-matching-lines= x,exclude= " +
		"X,exclude-from=read F= L,label= W,width= S= D= from-file=read to-file=read"},
	{Names: "tr envsubst col colrm", Style: Raw},
	{Names: "sd", Options: "p,preview:dry n= f,flags=", Operands: "text text write..."},
	{Names: "jq gojq jaq", Style: Exact, Run: runJq, Options: "f,from-file arg== argjson== slurpfile==read rawfile==read argfile==read indent= L="},
	{Names: "yq xq tomlq", Style: Exact, Run: runYq, Options: "i,inplace,in-place o,output-format= p,input-format= I,indent= from-file=read " +
		"expression= arg== argjson== s,split-exp= front-matter="},

	// These look at names, processes or the machine, and at no file's content.
	{Names: "dir vdir exa eza lsd stat gstat file du df lsattr getfacl namei locate whereis whatis apropos man info tldr type hash " +
		"uname id groups who w tty stty tput uptime free nproc lscpu lsblk lsusb lspci lsmod lsof ss netstat top htop vmstat iostat getconf getent " +
		"locale cal seq expr bc dc factor numfmt yes uuidgen ldd pstree blkid findmnt lsb_release sw_vers pbcopy pbpaste journalctl dmesg cloc tokei", Style: Raw, Run: summarize},
	// These show a message, whose words are no command.
	{Names: "logger notify-send say figlet toilet banner cowsay gum", Style: Raw, Run: summarize},
	{Names: "tree", Options: "o=write L= I= P=", Run: summarize},
}

// selectLines is for filters that print some lines unchanged. One line with a
// hole stands for any number of lines of that shape, so it passes. Of several
// paths, the folder that they share is kept.
func selectLines(c Call, a *Args) string {
	filtered := c.Filtered(a.inputs...)
	if len(a.inputs) > 0 || filtered != action.Unknown || a.Has("c", "o", "n") && strings.Contains(c.Name(), "grep") {
		return filtered
	}
	first, others, several := strings.Cut(strings.TrimSuffix(c.Stdin, "\n"), "\n")
	if !several && !action.Known(first) {
		return c.Stdin
	}
	shared := action.Prefix(first)
	if len(shared) > realpath.MaxLen || strings.ContainsAny(shared, " :") {
		return action.Unknown
	}
	for line := range strings.Lines(others) {
		for !strings.HasPrefix(line, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	return shared[:strings.LastIndexByte(shared, '/')+1] + action.Unknown
}

// reorderLines is for filters that print every line. The order is not worked out.
func reorderLines(c Call, a *Args) string {
	if len(a.inputs) == 0 && !a.Has("c") {
		return c.Stdin
	}
	return c.Filtered(a.inputs...)
}

// readOperands gives the names the role "read".
func (a *Args) readOperands(c Call, names []string) {
	for _, name := range names {
		a.apply(c, roleRead, name)
	}
}

func runDiff(c Call, a *Args) string {
	for _, name := range a.Operands {
		if name != "-" {
			c.OnFile(name, action.Action{Kind: action.Read, Recursive: a.Has("r")})
		}
	}
	return action.Unknown
}

func runJq(c Call, a *Args) string {
	switch {
	case a.Has("args", "jsonargs"):
	case a.Has("f"):
		a.readOperands(c, a.Operands)
	default:
		a.readOperands(c, a.From(1))
	}
	return c.Filtered(a.inputs...)
}

func runYq(c Call, a *Args) string {
	switch a.Operand(0) {
	case "e", "eval", "ea", "eval-all":
		a.Operands = a.From(1)
	}
	files := a.From(1)
	if a.Has("from-file", "expression") || len(a.Operands) == 1 && c.Stdin == "" && !a.Has("n", "null-input") {
		files = a.Operands
	}
	a.readOperands(c, files)
	if a.Has("i") && len(files) > 0 {
		c.Write(files[0])
	}
	return c.Filtered(files...)
}
