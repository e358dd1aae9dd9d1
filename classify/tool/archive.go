package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() { register(archiveTools) }

var archiveTools = []Tool{
	{Names: "tar gtar bsdtar jar", Style: Raw, Run: runTar},
	{Names: "zip", Style: Raw, Run: runZip},
	{Names: "unzip", Options: "d= P= x", Run: runUnzip},
	{Names: "gzip gunzip pigz unpigz bzip2 bunzip2 pbzip2 xz unxz lzma unlzma compress uncompress lzip", Run: runCompressor,
		Options: "c,stdout,to-stdout k,keep l,list t,test r,recursive S,suffix= T,threads= p,processes="},
	{Names: "zstd unzstd brotli lz4", Run: runCompressor, Options: "c,stdout o,output=write l,list t,test r rm D=read"},
	{Names: "7z 7za 7zr 7zz rar", Options: "o=? p=? x=? i=? m=? t=?", Subs: []Tool{
		{Names: "a u", Operands: "write read-tree..."},
		{Names: "x e", Operands: "read text...", Run: func(c Call, a *Args) string { return extractInto(c, a.Value("o")) }},
		{Names: "d rn", Operands: "write text..."},
		{Names: "l t", Operands: "read text..."},
	}},
	{Names: "cpio", Options: "D,directory=dir F,file=read I=read O=write H,format= R,owner= i,extract t,list p,pass-through", Run: runCpio},
	{Names: "zipfile tarfile", Options: "e,extract c,create", Run: runPythonArchive},
	{Names: "unrar", Subs: []Tool{{Names: "x e", Operands: "read text... keep"}}},
	{Names: "ar", Operands: "text keep read..."},
}

// extractInto reports unpacking files of unknown names into a folder.
func extractInto(c Call, dir string) string {
	c.Keep(c.Path(dir))
	return action.Unknown
}

const tarValueLetters = "bCfFgHIKLNTVX"

var tarOptions = Options("c,create x,extract,get t,list r,append u,update A,catenate,concatenate delete d,diff,compare f,file= C,directory= "+
	"O,to-stdout T,files-from= X,exclude-from= exclude= b,blocking-factor= F,info-script= g,listed-incremental= H,format= "+
	"I,use-compress-program= K,starting-file= L,tape-length= N,newer,after-date= V,label= remove-files to-command= checkpoint=? checkpoint-action= "+
	"strip-components= transform,xform= owner= group= mode= mtime= sort= warning= newer-mtime= one-top-level=? wildcards", 0)

// tarWords rewrites the old form, "tar czf FILE", as options with dashes.
func tarWords(words []string) []string {
	if len(words) == 0 || strings.HasPrefix(words[0], "-") || !action.Known(words[0]) {
		return words
	}
	var options []string
	rest := words[1:]
	for _, letter := range words[0] {
		options = append(options, "-"+string(letter))
		if strings.ContainsRune(tarValueLetters, letter) && len(rest) > 0 {
			options, rest = append(options, rest[0]), rest[1:]
		}
	}
	return append(options, rest...)
}

func runTar(c Call, raw *Args) string {
	a := tarOptions(tarWords(raw.Operands))
	if a.Help {
		return action.Unknown
	}
	for _, command := range append(a.Values("I"), a.Values("to-command")...) {
		c.Host.Shell(c, command)
	}
	for _, step := range a.Values("checkpoint-action") {
		if command, ok := strings.CutPrefix(step, "exec="); ok {
			c.Host.Shell(c, command)
		}
	}
	archive := a.Value("f")
	if a.Has("c", "r", "u", "A", "delete") {
		a.apply(c, roleWrite, archive)
	} else {
		a.apply(c, roleRead, archive)
	}
	a.apply(c, roleRead, a.Value("T"))
	for i, member := range a.Operands {
		tarMember(tarFolder(c, a, i), a, member)
	}
	if a.Has("x") && !a.Has("O", "to-command") {
		return extractInto(tarFolder(c, a, len(a.Operands)), a.Value("one-top-level"))
	}
	return c.Filtered(a.inputs...)
}

// tarFolder applies the -C options that come before an operand.
func tarFolder(c Call, a *Args, operand int) Call {
	for _, o := range a.Opts {
		if o.Name == "C" && o.Before <= operand {
			c.Dir = c.Path(o.Value)
		}
	}
	return c
}

func tarMember(c Call, a *Args, member string) {
	switch {
	case a.Has("c", "r", "u"):
		if c.ReadTree(member); a.Has("remove-files") {
			c.DeleteTree(member)
		}
	case a.Has("x") && !a.Has("O", "to-command", "strip-components"):
		c.Write(strings.TrimLeft(patternAsHole(member), "/"))
	}
}

// runZip parses by hand: -x and -i take every word up to the next option.
func runZip(c Call, a *Args) string {
	archive, listing, moves, deletes := "", false, false, false
	for i := 0; i < len(a.Operands); i++ {
		switch word := a.Operands[i]; {
		case word == "-P" || word == "-b" || word == "-n" || word == "-t" || word == "-Z":
			i++
		case len(word) > 1 && word[0] == '-':
			short := word[1] != '-'
			listing = word == "-x" || word == "-i" || word == "--exclude" || word == "--include"
			moves = moves || word == "--move" || short && strings.Contains(word, "m")
			deletes = deletes || word == "-d" || word == "--delete"
		case listing || deletes && archive != "":
		case archive == "":
			archive = word
			a.apply(c, roleWrite, word)
		default:
			if c.ReadTree(word); moves {
				c.DeleteTree(word)
			}
		}
	}
	return action.Unknown
}

func runUnzip(c Call, a *Args) string {
	c.Read(a.Operand(0))
	if len(a.Operands) == 0 || a.Has("l", "t", "p", "c", "v", "z", "Z") {
		return c.Filtered(a.Operand(0))
	}
	return extractInto(c, a.Value("d"))
}

// runCompressor covers gzip and its kin, which put a new file beside each one.
func runCompressor(c Call, a *Args) string {
	a.readOperands(c, a.Operands)
	for _, name := range a.inputs {
		if a.Has("c", "l", "t", "o") {
			break
		}
		keepsByDefault := a.spec.find("rm") != nil
		if a.Has("k") || keepsByDefault && !a.Has("rm") {
			c.Keep(name + action.Unknown)
		} else {
			c.OnFile(name, action.Action{Kind: action.Delete, Recursive: a.Has("r")})
		}
		if dot := strings.LastIndexByte(name, '.'); dot > 0 && action.IsDownloaded(c.written(name)) {
			c.wrote(name[:dot], action.Downloaded)
		}
	}
	return c.Filtered(a.inputs...)
}

func runCpio(c Call, a *Args) string {
	if a.Has("p") || a.Has("i") && !a.Has("t") {
		return extractInto(c, a.Operand(0))
	}
	return c.Filtered()
}

// runPythonArchive is for "python -m zipfile" and "python -m tarfile".
func runPythonArchive(c Call, a *Args) string {
	if a.Has("e") {
		return extractInto(c, a.Operand(1))
	}
	if a.Has("c") {
		c.Write(a.Operand(0))
		for _, name := range a.From(1) {
			c.ReadTree(name)
		}
	}
	return action.Unknown
}
