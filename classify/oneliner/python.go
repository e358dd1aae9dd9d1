package oneliner

import (
	"strings"
	"sync"

	"agentrelay/classify/action"
)

// Python returns the table for Python 2 and 3.
func Python() *Language { return python() }

var python = sync.OnceValue(func() *Language {
	return &Language{
		name:         "Python",
		lineComments: []string{"#"},
		literal:      pythonString,
		blocks:       indented,
		lines:        true,
		concat:       "+",
		members:      setOf("."),
		keyword:      "=",
		connectives:  setOf("and or if else in is as"),
		forms: table(map[string]form{
			"import": pythonImport, "from": pythonFrom, "def": pythonDef, "for": pythonFor, "lambda": pythonLambda,
			"else try except finally":                func(*reader, *cursor) value { return unknown },
			"await async not":                        skipped,
			"return yield if elif while with assert": returned,
		}),
		synonyms: table(map[string]string{
			"builtins __builtins__ __builtin__": global,
			"os.environ":                        environment,
			"posixpath":                         "os.path",
			"urllib.request urllib2 six.moves.urllib.request": "urllib",
			"httplib": "http.client",
			"pathlib.{Path,PosixPath,PurePath,PurePosixPath} Path": pathType,
			"httpx":              "requests",
			"asyncio.subprocess": "asyncio",
		}),
		properties: table(map[string]effect{
			"sys.stdin":             stdin,
			"sys.argv":              func(c call) value { return arguments(c.Name)(c) },
			"sys.executable":        gives(text("python3")),
			"os.sep os.path.sep":    gives(text("/")),
			"os.pardir":             gives(text("..")),
			"os.curdir":             gives(text(".")),
			"os.devnull":            gives(text("/dev/null")),
			pathType + ".parent":    makes(pathType, func(c call) value { return parent(c.with(resolves(c))) }),
			pathType + ".name":      baseName,
			processType + ".stdout": plain,
			temporaryType + ".name": plain,
		}),
		calls: table(commonMethods, pythonCommands, pythonFiles, pythonPaths, pythonNetwork, map[string]effect{
			"exec eval":                          evaluates,
			"execfile runpy.run_path":            includes,
			"__import__":                         importsPackage,
			"importlib.import_module":            imports,
			"getattr":                            func(c call) value { return c.member(c.arg(0), c.arg(1).text) },
			"str bytes compile textwrap.dedent":  plain,
			"list tuple sorted set asyncio.run":  same,
			"dict":                               collects,
			"map":                                func(c call) value { return each(c.with(c.arg(1), c.arg(0))) },
			"input":                              stdin,
			".join":                              joinsItems,
			".replace":                           replaces,
			"shlex.split":                        splitsWords,
			"shlex.quote pipes.quote":            quotesWord,
			"os.getenv " + environment + ".get":  getsEnv,
			"os.putenv":                          setsEnv,
			environment + ".setdefault":          setsEnv,
			environment + ".copy":                gives(listOf(nil)),
			"dotenv.{load_dotenv,dotenv_values}": loadsDotenv,
		}),
	}
})

// More types of objects.
const (
	temporaryType = "<temporary>" // its text is its path
	clientType    = "<client>"    // makes HTTP requests
	socketType    = "<socket>"
)

var pythonCommands = map[string]effect{
	"os.{system,popen} subprocess.{getoutput,getstatusoutput} commands.{getoutput,getstatusoutput}": runsScript,
	"asyncio.create_subprocess_shell pexpect.{run,spawn}":                                           runsScript,
	"subprocess.{run,call,check_call,check_output,Popen} pty.spawn":                                 runsSubprocess,
	"asyncio.create_subprocess_exec":                                                                runsWords,
	"os.exec{l,le,lp,lpe,v,ve,vp,vpe} os.posix_spawn{,p}":                                           runsAs,
	"os.spawn{l,le,lp,lpe,v,ve,vp,vpe}":                                                             after(1, runsAs),
}

var pythonFiles = map[string]effect{
	"open io.{open,FileIO} {codecs,gzip,bz2,lzma,tarfile,aiofiles}.open zipfile.ZipFile": opens,
	"os.open":                           func(c call) value { return opens(c.with(c.arg(0, "path").detached(), c.arg(1, "flags").detached())) },
	"os.{remove,unlink,rmdir}":          removes,
	"os.removedirs shutil.rmtree":       removesTree,
	"os.{rename,renames,replace}":       renames,
	"os.{symlink,link}":                 links,
	"os.truncate":                       truncates,
	"os.chdir contextlib.chdir":         changesDir,
	"shutil.move":                       mv,
	"shutil.{copy,copy2}":               cp,
	"shutil.copyfile":                   copies,
	"shutil.copytree":                   copiesTree,
	"shutil.copyfileobj":                pipes,
	"shutil.chown numpy.{save,savetxt}": keeps,
	"os.{mkdir,makedirs,chmod,lchmod,chown,lchown,utime,mkfifo}":                        keeps,
	"pandas.read_{csv,table,json,fwf} numpy.{loadtxt,genfromtxt} linecache.getline{,s}": parses,
	"configparser.{ConfigParser,RawConfigParser}":                                       gives(objectOf("<config>", action.Unknown)),
	"<config>.read": after(1, forEach(reads)),
	"fileinput.{input,FileInput}": func(c call) value {
		c = call{c.reader, append([]value{c.arg(0, "files").detached()}, c.from(1).args...)}
		if c.flag("inplace") {
			forEach(truncates)(c)
		}
		return forEach(reads)(c)
	},

	pathType + ".read_{text,bytes}":          reads,
	pathType + ".write_{text,bytes}":         writes,
	pathType + ".open":                       opens,
	pathType + ".{unlink,rmdir}":             removes,
	pathType + ".{rename,replace}":           renames,
	pathType + ".{touch,mkdir,chmod,lchmod}": keeps,
	pathType + ".{symlink_to,hardlink_to}":   linksTo,
}

var pythonPaths = map[string]effect{
	"os.path.join":               joins,
	"os.path.{abspath,realpath}": resolves,
	"os.path.normpath os.fspath": plain,
	"os.path.expanduser":         expandsHome,
	"os.path.expandvars":         expandsVariables,
	"os.path.dirname":            parent,
	"os.path.basename":           baseName,
	"os.walk": func(c call) value {
		return listOf([]value{texts([]string{c.joinPaths([]string{c.arg(0, "top").text, action.Unknown}, false)})})
	},
	"os.getcwd":                             workingDir,
	"glob.{glob,iglob}":                     globs,
	"tempfile.gettempdir":                   tempDir,
	"tempfile.{mkdtemp,mktemp}":             newTempDir,
	"tempfile.TemporaryDirectory":           makes(temporaryType, newTempDir),
	pathType + " " + pathType + ".joinpath": makes(pathType, joins),
	pathType + ".home":                      makes(pathType, home),
	pathType + ".cwd":                       makes(pathType, workingDir),
	pathType + ".expanduser":                makes(pathType, expandsHome),
	pathType + ".{resolve,absolute}":        makes(pathType, resolves),
	pathType + ".as_posix":                  plain,
	pathType + ".{glob,rglob}":              globs,
	pathType + ".iterdir":                   func(c call) value { return globs(c.with(c.arg(0), text("*"))) },
	pathType + ".with_name": makes(pathType, func(c call) value {
		return joins(c.with(parent(c), c.arg(1)))
	}),
}

var pythonNetwork = map[string]effect{
	"urllib.urlopen requests.{get,post,put,patch,delete,head,options} websockets.connect":     fetches,
	"requests.{request,stream} {urllib3,aiohttp}.request":                                     after(1, fetches),
	"urllib.urlretrieve wget.download":                                                        downloads,
	"urllib.Request":                                                                          func(c call) value { return text(c.arg(0, "url").text) },
	"requests.{Session,session,Client,AsyncClient} aiohttp.ClientSession":                     gives(objectOf(clientType, "")),
	"urllib3.PoolManager urllib.build_opener":                                                 gives(objectOf(clientType, "")),
	clientType + ".{get,post,put,patch,delete,head,options,open}":                             after(1, fetches),
	clientType + ".{request,stream,urlopen}":                                                  after(2, fetches),
	"http.client.HTTPConnection":                                                              connects("http"),
	"http.client.HTTPSConnection":                                                             connects("https"),
	"socket.create_connection asyncio.open_connection":                                        connects("tcp"),
	"ftplib.{FTP,FTP_TLS} smtplib.{SMTP,SMTP_SSL} telnetlib.Telnet xmlrpc.client.ServerProxy": connects("tcp"),
	"socket.socket":                      gives(objectOf(socketType, action.Unknown)),
	socketType + ".{connect,connect_ex}": after(1, connects("tcp")),
}

// runsSubprocess is subprocess.run. With shell=True only the first word is the script.
func runsSubprocess(c call) value {
	argv := words(c.arg(0, "args").detached())
	if c.flag("shell") && len(argv) > 0 {
		return c.start(Command{Script: argv[0]})
	}
	return c.start(Command{Argv: argv})
}

// importsPackage is __import__, which returns the top package unless names are asked for.
func importsPackage(c call) value {
	name := c.arg(0).text
	if _, ok := c.given(3, "fromlist"); !ok {
		name, _, _ = strings.Cut(name, ".")
	}
	return c.resolve(name)
}

// pythonString reads a string with its prefix.
func pythonString(l *lexer) bool {
	var q quote
	n := 0
	for ; n < 2 && strings.IndexByte("rbfuRBFU", l.at(n)) >= 0; n++ {
		switch l.at(n) | 0x20 {
		case 'r':
			q.escapes = raw
		case 'f':
			q.holes = braces
		}
	}
	mark := l.at(n)
	if mark != '"' && mark != '\'' {
		return false
	}
	length := 1
	if l.at(n+1) == mark && l.at(n+2) == mark {
		length = 3
	}
	l.pos += n + length
	l.quoted(q, "", l.src[l.pos-length:l.pos])
	return true
}

// dotted reads a name such as os.path.
func dotted(c *cursor) string {
	name := ""
	for len(name) < maxRefLength && (c.is(".") || c.peek().kind == word && (name == "" || strings.HasSuffix(name, "."))) {
		name += c.text(c.take().token)
	}
	return name
}

// pythonImport reads "import a.b, c as d".
func pythonImport(r *reader, c *cursor) value {
	for {
		name := dotted(c)
		if c.accept("as") {
			r.set(dotted(c), r.resolve(name))
		} else {
			top, _, _ := strings.Cut(name, ".")
			r.set(top, r.resolve(top))
		}
		if !c.accept(",") {
			return unknown
		}
	}
}

// pythonFrom reads "from a import b, c as d".
func pythonFrom(r *reader, c *cursor) value {
	name := dotted(c)
	if !c.accept("import") {
		return unknown
	}
	module := r.resolve(name)
	names := c.until(";")
	if names.peek().kind == parens {
		names = names.take().inside
	}
	if names.is("*") {
		return r.importAll(module)
	}
	r.importNames(module, names)
	return unknown
}

// suite takes the body that follows a header's colon.
func suite(c *cursor) cursor {
	c.until(":")
	c.accept(":")
	t := c.peek()
	if t.kind != terminator {
		return c.takeWhile(func() bool { return c.peek().kind != terminator || c.peek().span == sameLine })
	}
	return c.takeWhile(func() bool { return c.peek().kind != terminator || c.peek().span >= max(t.span, 1) })
}

func pythonDef(r *reader, c *cursor) value {
	name := dotted(c)
	params := r.parameters(c.take().inside)
	if len(params) > 0 && (params[0].target.from == "self" || params[0].target.from == "cls") {
		name = "" // a method hides no function
	}
	r.declare(name, params, suite(c))
	return unknown
}

func pythonLambda(r *reader, c *cursor) value {
	params := r.parameters(c.until(":"))
	c.accept(":")
	return r.expressionFunction(c, params)
}

func pythonFor(r *reader, c *cursor) value {
	targets := r.targets(c.until("in"))
	c.accept("in")
	over := r.sequence(c.until(":"))
	r.loop(targets, over, suite(c))
	return unknown
}
