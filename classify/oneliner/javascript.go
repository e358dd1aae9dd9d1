package oneliner

import (
	"slices"
	"sync"

	"agentrelay/classify/action"
)

// JavaScript returns the table for JavaScript and TypeScript, with the libraries
// of Node, Deno and Bun.
func JavaScript() *Language { return javascript() }

var javascript = sync.OnceValue(func() *Language {
	return &Language{
		name:         "JavaScript",
		lineComments: []string{"//", "#!"},
		blockComment: [2]string{"/*", "*/"},
		quotes:       map[byte]quote{'\'': {}, '"': {}, '`': {holes: dollarBrace}},
		regexes:      true,
		arrows:       true,
		concat:       "+",
		members:      setOf(". ?."),
		connectives:  setOf("as in instanceof"),
		forms: table(map[string]form{
			"import": javascriptImport, "function": functionForm, "for": forForm,
			"const let var":                      declaration,
			"await async new void export typeof": skipped,
			"return else":                        (*reader).expression,
			"if while switch":                    condition,
		}),
		synonyms: table(map[string]string{
			"globalThis global window":                               global,
			"process.env Bun.env Deno.env":                           environment,
			"fs/promises fs.{promises,default} fs-extra graceful-fs": "fs",
			"child_process.default":                                  "child_process",
			"path.{posix,default} path/posix":                        "path",
			"https http2":                                            "http",
			"tls":                                                    "net",
			"bun":                                                    "Bun",
			"node-fetch node-fetch.default undici.{fetch,request}": "fetch",
			"axios.default got ky superagent":                      "axios",
			"Bun.$ zx.$ execa.$":                                   "$",
		}),
		properties: table(map[string]effect{
			"process.stdin Bun.stdin Deno.stdin": stdin,
			"process.argv Bun.argv": func(c call) value {
				if c.Name == "" {
					return arguments("node")(c)
				}
				return arguments("node", c.Name)(c)
			},
			"Deno.args":             arguments(),
			"process.execPath":      gives(text("node")),
			"__dirname":             gives(text(".")),
			"path.sep":              gives(text("/")),
			"dotenv/config":         loadsDotenv,
			processType + ".stdout": plain,
		}),
		calls: table(commonMethods, javascriptFiles, gitCalls(gitType, "push", "reset", "checkout", "stash"), map[string]effect{
			"simple-git{,.simpleGit,.default}": opensRepository(gitType),
			gitType + ".{add,commit}":          same,
			"require":                          imports,
			"module.createRequire":             gives(value{shape: named, ref: "require", text: action.Unknown}),
			"util.promisify":                   same,
			"atob":                             decodesBase64,
			"Buffer.from": func(c call) value {
				if c.arg(1).text == "base64" {
					return decodesBase64(c)
				}
				return plain(c)
			},
			"String":                            plain,
			"Object.assign Array.from":          collects,
			"Object.entries":                    entries,
			"Object.keys":                       column(0),
			"Object.values":                     column(1),
			".join":                             joinsList,
			".replace":                          replaces,
			".slice":                            slicesFrom,
			environment + ".get":                getsEnv,
			environment + ".set":                setsEnv,
			"dotenv.config process.loadEnvFile": loadsDotenv,
			"eval vm.{runInThisContext,runInNewContext,runInContext,Script}": evaluates,
			"Function": func(c call) value { return evaluates(c.with(c.last())) },

			"child_process.{exec,execSync} shelljs.exec execa.execaCommand{,Sync} $":      runsScript,
			"child_process.{spawn,spawnSync,execFile,execFileSync} cross-spawn{,.sync}":   runsWords,
			"execa execa.{execa,execaSync,sync} Bun.{spawn,spawnSync} Deno.{run,Command}": spawns,

			"fetch axios axios.{get,post,put,patch,delete,head,request} http.{get,request,connect} WebSocket ws EventSource": fetches,
			"net.{connect,createConnection} Deno.connect{,Tls} Bun.connect":                                                  connectsSocket,
			"axios.{create,extend}":                                  newClient,
			clientType + ".{get,post,put,patch,delete,head,request}": requests(1),
			"URL": resolvesURL,
		}),
	}
})

var javascriptFiles = map[string]effect{
	"fs.readFile{,Sync} fs.createReadStream Deno.readTextFile{,Sync} Deno.readFile{,Sync}": reads,
	"fs.readJson{,Sync}": parses,
	"fs.writeFile{,Sync} fs.outputFile{,Sync} fs.writeJson{,Sync} fs.createWriteStream": writes,
	"Deno.writeTextFile{,Sync} Deno.writeFile{,Sync} Bun.write":                         writes,
	"fs.open{,Sync}": opens,
	"fs.truncate{,Sync} Deno.truncate{,Sync}":                                               truncates,
	"fs.rm{,Sync} fs.rmdir{,Sync} fs.unlink{,Sync} Deno.remove{,Sync}":                      removes,
	"fs.remove{,Sync} fs.emptyDir{,Sync} rimraf{,.sync,.rimraf,.rimrafSync}":                removesTree,
	"fs.rename{,Sync} fs.move{,Sync} Deno.rename{,Sync}":                                    renames,
	"fs.copyFile{,Sync} Deno.copyFile{,Sync}":                                               copies,
	"fs.cp{,Sync} fs.copy{,Sync}":                                                           copiesTree,
	"fs.symlink{,Sync} fs.link{,Sync} Deno.symlink{,Sync}":                                  links,
	"fs.appendFile{,Sync} fs.mkdir{,Sync} fs.chmod{,Sync} fs.chown{,Sync} fs.utimes{,Sync}": keeps,
	"fs.ensureDir{,Sync} Deno.mkdir{,Sync} Deno.chmod{,Sync}":                               keeps,
	"fs.mkdtemp{,Sync}":            func(c call) value { return c.add(plain(c), text("XXXXXX")) },
	"fs.globSync":                  globs,
	"process.chdir Deno.chdir":     changesDir,
	"process.cwd Deno.cwd":         workingDir,
	"os.homedir":                   home,
	"os.tmpdir":                    tempDir,
	"path.join":                    appendsPaths,
	"path.normalize":               plain,
	"path.dirname":                 parent,
	"path.basename":                baseName,
	"path.resolve fs.realpathSync": resolves,
	"Bun.file":                     makes(pathType, plain),
	pathType + ".{text,json,bytes,arrayBuffer,stream}": reads,
	pathType + ".{delete,unlink}":                      removes,
	pathType + ".write":                                writes,
}

// spawns is like runsWords, where an option may hold the words.
func spawns(c call) value {
	if more, ok := c.option("cmd", "args"); ok {
		return c.start(Command{Argv: append(words(c.args...), words(more.detached())...)})
	}
	return runsWords(c)
}

// connectsSocket is net.connect, which takes the port first.
func connectsSocket(c call) value {
	if c.arg(0).shape == list {
		return connects("tcp")(c)
	}
	return c.connect("tcp", c.arg(1), c.arg(0))
}

// resolvesURL is new URL(reference, base).
func resolvesURL(c call) value {
	if base, ok := c.given(1); ok && !isURL(c.arg(0).text) {
		return text(c.joinPaths([]string{base.text, c.arg(0).text}, false))
	}
	return plain(c)
}

// declaration reads what follows const, let or var, up to the "=".
func declaration(r *reader, c *cursor) value {
	var target value
	if c.peek().kind == word {
		target.from = c.text(c.take().token)
		r.set(target.from, unknown)
	} else {
		target = r.operand(c)
	}
	if c.is(":") { // a type
		for n := 0; n < maxTargets && c.more() && !c.is("=") && !c.is(";"); n++ {
			c.take()
		}
	}
	target.text = action.Unknown
	return target
}

// javascriptImport reads import(module) and the import statement.
func javascriptImport(r *reader, c *cursor) value {
	if c.peek().kind == parens {
		module := r.module(r.block(c.take().inside).text)
		if c.is(".") && c.second() == "then" {
			c.take()
			c.take()
			return each(call{r, append([]value{listOf([]value{module})}, r.items(c.take().inside)...)})
		}
		return module
	}
	names := c.takeWhile(func() bool { return c.peek().kind != stringGroup && !c.is(";") && !c.is(".") })
	if c.peek().kind != stringGroup {
		return unknown
	}
	module := r.module(r.template(c.take().inside).text)
	for names.more() {
		switch n := names.take(); {
		case n.kind == curlies:
			r.importNames(module, n.inside)
		case n.kind == word && !slices.Contains([]string{"as", "from", "type"}, c.text(n.token)):
			r.set(c.text(n.token), module)
		}
	}
	return unknown
}
