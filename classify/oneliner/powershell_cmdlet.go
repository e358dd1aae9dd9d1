package oneliner

import (
	"strings"

	"agentrelay/classify/action"
)

// cmdletVerbs tells the cmdlets that are not in the table from programs such as
// docker-compose.
var cmdletVerbs = setOf(`add clear compare convert convertfrom convertto export format get group import
	measure new out pop read remove resolve select set sort split start stop test wait where write`)

// cmdlets returns the rows for PowerShell's own commands. The aliases that are
// also programs, such as rm and curl, are aliases only on Windows, but text that
// is written for it should get the same verdict: see [either].
func cmdlets() map[string]effect {
	const filters = " literalpath filter include exclude"
	remove := cmdlet("path;"+filters+"; recurse force", onPaths(func(c call, path string) { c.remove(path, c.flag("recurse")) }))
	read := cmdlet("path; totalcount tail encoding delimiter"+filters+"; raw", readsContent)
	request := cmdlet("uri; outfile infile method body headers contenttype useragent timeoutsec proxy form credential; usebasicparsing", requestsWeb)
	copyItem := cmdlet("path destination;"+filters+"; recurse force", transfers(cpRecursive))
	moveItem := cmdlet("path destination;"+filters+"; force", transfers(mv))
	return map[string]effect{
		"remove-item ri del erase rd": remove,
		"rm":                          either("rm", remove),
		"rmdir":                       either("rmdir", remove),
		"get-content gc type import-csv import-clixml": read,
		"copy-item cpi copy":                           copyItem,
		"cp":                                           either("cp", copyItem),
		"move-item mi move":                            moveItem,
		"mv":                                           either("mv", moveItem),
		"invoke-webrequest iwr invoke-restmethod irm": request,
		"curl":              either("curl", request),
		"wget":              either("wget", request),
		"select-string sls": cmdlet("pattern path; context encoding"+filters+"; simplematch", readsContent),
		"set-content clear-content clc out-file tee-object export-csv": cmdlet("path value; filepath encoding inputobject width variable"+filters+"; append force", writesContent),
		"add-content ac":                               cmdlet("path value; encoding"+filters+"; force", onPaths(call.keep)),
		"new-item ni md":                               cmdlet("path; name itemtype type value target; force", createsItem),
		"rename-item ren rni":                          cmdlet("path newname; literalpath; force", renamesItem),
		"get-childitem gci dir":                        cmdlet("path filter; depth"+filters+"; recurse force file directory", listsItems),
		"get-item gi resolve-path":                     cmdlet("path;"+filters+"; force", func(c call) value { return texts(c.paths()) }),
		"set-location sl cd chdir push-location pushd": cmdlet("path; literalpath;", onPaths(func(c call, path string) { changesDir(c.with(text(path))) })),
		"get-location gl":                              workingDir,
		"join-path": cmdlet("path childpath;;", func(c call) value {
			return text(c.joinPaths(append([]string{c.named("path").text, c.named("childpath").text}, words(c.args...)...), false))
		}),
		"invoke-expression iex":    cmdlet("command;;", func(c call) value { return evaluates(c.with(c.named("command", pipedKey))) }),
		"start-process saps start": cmdlet("filepath argumentlist; args workingdirectory verb windowstyle; wait nonewwindow", startsProcess),
		"compress-archive expand-archive": cmdlet("path destinationpath; literalpath compressionlevel; force update", func(c call) value {
			return copiesTree(c.with(texts(c.paths()), text(c.providerPath(c.named("destinationpath").text))))
		}),
		"start-bitstransfer": cmdlet("source destination;;", func(c call) value {
			return downloads(c.with(c.named("source"), c.named("destination")))
		}),
		"write-output echo write out-string": cmdlet("inputobject;;", func(c call) value { return c.named("inputobject", pipedKey) }),
		"foreach-object foreach %":           cmdlet("process;;", forEachObject),
		"where-object where ? select sort":   cmdlet(";;", func(c call) value { return c.named(pipedKey) }),
		"new-object": cmdlet("typename argumentlist;;", func(c call) value {
			return c.call(c.resolve(typeName(c.named("typename").text)+".new"), c.named("argumentlist").asItems())
		}),
		"stop-computer restart-computer":            cmdlet(";;", does(action.Privilege, "shuts the machine down")),
		"publish-{module,script,psresource}":        cmdlet(";;", does(action.Publish, "publishes a PowerShell package")),
		"format-volume clear-disk remove-partition": cmdlet(";;", does(action.Destroy, "erases a disk")),
	}
}

// either is a program, unless it is given a parameter that only the cmdlet has,
// such as -Recurse.
func either(program string, e effect) effect {
	own := setOf("-recurse -force -path -literalpath -destination -uri -outfile -usebasicparsing -useb -method -whatif")
	return func(c call) value {
		argv := []string{program}
		for _, arg := range words(c.explicit().args...) {
			if len(arg) < maxRefLength && own[strings.ToLower(arg)] {
				return e(c)
			}
			argv = append(argv, c.expandHome(arg))
		}
		return text(c.run(Command{Argv: argv, Dir: c.Dir, Stdin: c.named(pipedKey).text}))
	}
}

// providerPath returns the file that a cmdlet takes name for, or "" for
// something else, such as Env:NAME.
func (r *reader) providerPath(name string) string {
	if len(name) > maxPath {
		return action.Unknown
	}
	if drive, _, ok := strings.Cut(name, ":"); ok && !strings.ContainsAny(drive, "/\\.\x00") {
		return ""
	}
	return r.expandHome(strings.ReplaceAll(name, `\`, "/"))
}

// paths returns the files that a cmdlet is about, with a hole for a wildcard.
func (c call) paths() []string {
	var all []string
	for _, name := range words(c.named("path", "literalpath", "filepath", pipedKey)) {
		all = append(all, words(globs(c.with(text(c.providerPath(name)))))...)
	}
	return all
}

func onPaths(do func(call, string)) effect {
	return func(c call) value {
		for _, path := range c.paths() {
			do(c, path)
		}
		return unknown
	}
}

func readsContent(c call) value {
	content := derived(c.named(pipedKey))
	for _, path := range c.explicit().paths() {
		content = c.read(path)
	}
	return content
}

func writesContent(c call) value {
	for _, path := range c.explicit().paths() {
		if c.flag("append") {
			c.keep(path)
		} else {
			c.write(path, c.named("value", "inputobject", pipedKey).text)
		}
	}
	return c.named(pipedKey)
}

func createsItem(c call) value {
	name := "."
	if paths := c.explicit().paths(); len(paths) > 0 && (paths[0] != action.Unknown || c.named("name").text == action.Unknown) {
		name = paths[0]
	}
	if leaf, ok := c.option("name"); ok {
		name = c.joinPaths([]string{name, leaf.text}, false)
	}
	switch kind := strings.ToLower(c.named("itemtype", "type").text); {
	case strings.HasSuffix(kind, "link"):
		links(c.with(text(c.providerPath(c.named("target", "value").text)), text(name)))
	case c.flag("force") && !strings.HasPrefix(kind, "d"):
		c.write(name, c.named("value").text)
	default:
		c.keep(name)
	}
	return text(name)
}

func renamesItem(c call) value {
	for _, path := range c.paths() {
		dir := parent(c.with(text(path)))
		renames(c.with(text(path), joins(c.with(dir, c.named("newname")))))
	}
	return unknown
}

func listsItems(c call) value {
	dirs := []string{"."}
	if _, ok := c.option("path", "literalpath"); ok {
		dirs = c.paths()
	}
	for i, dir := range dirs {
		if action.Known(dir) && dir != "" {
			dirs[i] = c.joinPaths([]string{dir, action.Unknown}, false)
		}
	}
	return texts(dirs)
}

// transfers applies an effect to a cmdlet's paths and its destination.
func transfers(e effect) effect {
	return func(c call) value {
		return e(c.with(texts(c.paths()), text(c.providerPath(c.named("destination").text))))
	}
}

func requestsWeb(c call) value {
	url := c.named("uri", pipedKey).text
	if action.Prefix(url) != "" && !strings.Contains(url[:min(len(url), shortText)], "://") {
		url = c.concat("http://", url)
	}
	reply := c.fetch(url)
	c.read(c.providerPath(c.named("infile").text))
	c.write(c.providerPath(c.named("outfile").text), reply.text)
	return reply
}

func startsProcess(c call) value {
	if strings.EqualFold(c.named("verb").text, "runas") {
		does(action.Privilege, "runs a program as the administrator")(c)
	}
	cmd := Command{Argv: []string{c.providerPath(c.named("filepath").text)}, Dir: c.Dir}
	if dir, ok := c.option("workingdirectory"); ok {
		cmd.Dir = c.absolute(c.providerPath(dir.text))
	}
	if args, ok := c.option("argumentlist", "args"); ok {
		line := c.joinWith(" ", words(args.detached()))
		cmd.Argv = append(cmd.Argv, words(splitsWords(c.with(line)))...)
	}
	c.run(cmd)
	return unknown
}

func forEachObject(c call) value {
	if block := c.named("process"); block.fn != nil {
		return listOf(c.loop([]value{{from: "$_"}}, listOf(c.named(pipedKey).asItems()), block.fn.body))
	}
	return derived(c.args...)
}
