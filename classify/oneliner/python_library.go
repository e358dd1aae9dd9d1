package oneliner

import (
	"path"
	"strings"

	"agentrelay/classify/action"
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
	"open io.{open,FileIO} {codecs,gzip,bz2,lzma,aiofiles}.open": opens,
	"tarfile.open zipfile.ZipFile":                               makes("<archive>", opens),
	"<archive>.extractall":                                       after(1, keeps),
	"shutil.unpack_archive":                                      after(1, keeps),
	"netrc.netrc": func(c call) value {
		if _, ok := c.given(0, "file"); ok {
			return parses(c)
		}
		return derived(c.read(c.expandHome("~/.netrc")))
	},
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
	".to_{csv,json,excel,parquet,pickle} .savefig":                                      after(1, truncates),
	"matplotlib.pyplot.savefig":                                                         truncates,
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
	pathType + ".with_suffix": makes(pathType, func(c call) value {
		return text(c.concat(strings.TrimSuffix(c.file(), path.Ext(c.file())), c.arg(1).text))
	}),
	pathType + ".with_name": makes(pathType, func(c call) value {
		return joins(c.with(parent(c), c.arg(1)))
	}),
}

var pythonNetwork = map[string]effect{
	"urllib.urlopen requests.{get,post,put,patch,delete,head,options} websockets.connect":     fetches,
	"requests.{request,stream} {urllib3,aiohttp}.request":                                     after(1, fetches),
	"urllib.urlretrieve wget.download":                                                        downloads,
	"urllib.Request":                                                                          func(c call) value { return text(c.arg(0, "url").text) },
	"requests.{Session,session,Client,AsyncClient} aiohttp.ClientSession":                     newClient,
	"urllib3.PoolManager urllib.build_opener":                                                 newClient,
	clientType + ".{get,post,put,patch,delete,head,options,open}":                             requests(1),
	clientType + ".{request,stream,urlopen}":                                                  requests(2),
	"http.client.HTTPConnection":                                                              connects("http"),
	"http.client.HTTPSConnection":                                                             connects("https"),
	"socket.create_connection asyncio.open_connection":                                        connects("tcp"),
	"ftplib.{FTP,FTP_TLS} smtplib.{SMTP,SMTP_SSL} telnetlib.Telnet xmlrpc.client.ServerProxy": connects("tcp"),
	"socket.socket":                      gives(objectOf(socketType, action.Unknown)),
	socketType + ".{connect,connect_ex}": after(1, connects("tcp")),
}

func gitPython() map[string]effect {
	return table(
		gitCalls(gitType, "push", "reset", "checkout", "restore", "clean", "stash", "commit"),
		gitCalls(remoteType, "push"),
		map[string]effect{"git.Repo": opensRepository(repositoryType), repositoryType + ".remote": makes(remoteType, plain)},
	)
}

// runsSubprocess is subprocess.run. With shell=True only the first word is the script.
func runsSubprocess(c call) value {
	argv := words(c.arg(0, "args").detached())
	if c.flag("shell") && len(argv) > 0 {
		return c.start(Command{Script: argv[0]})
	}
	return c.start(Command{Argv: argv})
}
