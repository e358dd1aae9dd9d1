package oneliner

import (
	"strings"
	"sync"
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
			"else try except finally":                ignored,
			"await async not":                        skipped,
			"return yield if elif while with assert": (*reader).expression,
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
			"self cls":              gives(unknown),
			"sys.stdin":             stdin,
			"sys.argv":              func(c call) value { return arguments(c.Name)(c) },
			"sys.executable":        gives(text("python3")),
			"os.sep os.path.sep":    gives(text("/")),
			"os.pardir":             gives(text("..")),
			"os.curdir":             gives(text(".")),
			"os.devnull":            gives(text("/dev/null")),
			pathType + ".parent":    makes(pathType, func(c call) value { return parent(c.with(resolves(c))) }),
			pathType + ".parents":   parents,
			pathType + ".name":      baseName,
			processType + ".stdout": plain,
			repositoryType + ".git": makes(gitType, plain),
			repositoryType + ".remotes " + remoteType + ".{origin,upstream}": makes(remoteType, plain),
			temporaryType + ".name": plain,
		}),
		calls: table(commonMethods, pythonCommands, pythonFiles, pythonPaths, pythonNetwork, gitPython(), map[string]effect{
			"exec eval":                         evaluates,
			"execfile runpy.run_path":           includes,
			"__import__":                        importsPackage,
			"importlib.import_module":           imports,
			"getattr":                           func(c call) value { return c.member(c.arg(0), c.arg(1).text) },
			"str bytes compile textwrap.dedent": plain,
			"list tuple sorted set asyncio.run": same,
			"enumerate":                         entries,
			"dict":                              collects,
			"map":                               func(c call) value { return each(c.with(c.arg(1), c.arg(0))) },
			"input":                             stdin,
			".join":                             joinsItems,
			".replace":                          replaces,
			"base64.b64decode":                  decodesBase64,
			"shutil.which":                      plain,
			"shlex.split":                       splitsWords,
			"shlex.quote pipes.quote":           quotesWord,
			"os.getenv " + environment + ".get": getsEnv,
			"os.putenv " + environment + ".setdefault": setsEnv,
			environment + ".copy":                      gives(listOf(nil)),
			"dotenv.{load_dotenv,dotenv_values}":       loadsDotenv,
		}),
	}
})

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
		name, params = methodMark+name, params[1:]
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
