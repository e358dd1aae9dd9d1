package oneliner

import (
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// absolute resolves a name against the working directory.
func (r *reader) absolute(name string) string {
	switch {
	case name == "" || name == ".":
		return r.Dir
	case name[0] == '/' || name[0] == 0:
		return name
	}
	return r.concat(strings.TrimSuffix(r.Dir, "/"), "/", name)
}

// maxPath is longer than any path that a system call accepts.
const maxPath = 4096

// touch reports a for the named file, and returns its path. It returns "" and
// reports nothing if the file's place isn't known. A read is reported when only
// the file's name is, since some files are secret wherever they are.
func (r *reader) touch(name string, a action.Action) string {
	if name == "" || len(name) > maxPath {
		return ""
	}
	a.Path = r.absolute(name)
	if strings.Trim(action.Prefix(a.Path), "/") == "" && !action.Known(a.Path) &&
		(a.Kind != action.Read || !action.Known(path.Base(a.Path))) {
		return ""
	}
	if !r.afford(len(a.Path)) {
		return ""
	}
	r.host.Do(a)
	return a.Path
}

// read reports reading a file, and returns what an earlier command wrote there.
func (r *reader) read(name string) value {
	if name == "/dev/stdin" || name == "php://stdin" || name == "0" {
		return text(r.Stdin)
	}
	if file := r.touch(name, action.Action{Kind: action.Read}); file != "" {
		if content, ok := r.host.Written(file); ok {
			return text(content)
		}
	}
	return unknown
}

func (r *reader) write(name, content string) {
	if strings.HasPrefix(name, "php://") {
		return
	}
	if file := r.touch(name, action.Action{Kind: action.Write}); file != "" {
		r.host.Wrote(file, content)
	}
}

func (r *reader) keep(name string) { r.touch(name, action.Action{Kind: action.Write, Keeps: true}) }

func (r *reader) remove(name string, recursive bool) {
	namesLink := name != "." && !strings.HasSuffix(name, "/") && !strings.HasSuffix(name, "/.")
	r.touch(name, action.Action{Kind: action.Delete, Recursive: recursive, NoFollow: namesLink})
}

// open opens a file in one of C's modes. Anything else is taken for reading.
func (r *reader) open(name, mode string) value {
	mode = mode[:min(len(mode), 8)]
	if i := strings.IndexAny(mode, ":|"); i >= 0 { // an encoding or a compression follows
		mode = mode[:i]
	}
	switch {
	case strings.ContainsAny(mode, "wxc"):
		r.write(name, "")
	case strings.Contains(mode, "a"):
		r.keep(name)
	case strings.Contains(mode, "+"):
		r.read(name)
		r.write(name, action.Unknown)
	default:
		return objectOf(inputType, r.read(name).text)
	}
	return objectOf(outputType, r.absolute(name))
}

// file returns the path that a call is about.
func (c call) file() string {
	return c.arg(0, "path", "file", "name", "filename", "fname", "filepath_or_buffer", "dotenv_path").text
}

func reads(c call) value { return c.read(c.file()) }

// loads reads a file or a URL.
func loads(c call) value {
	if isURL(c.file()) {
		return c.fetch(c.file())
	}
	return reads(c)
}

// parses is like loads, for a result that is not the file's text.
func parses(c call) value { return derived(loads(c)) }

func writes(c call) value {
	if mode, _ := c.option("flag", "flags", "mode"); strings.HasPrefix(mode.text, "a") {
		return keeps(c)
	}
	c.write(c.file(), c.arg(1, "data").text)
	return objectOf(outputType, c.absolute(c.file()))
}

// truncates changes a file in a way that isn't known.
func truncates(c call) value {
	c.write(c.file(), action.Unknown)
	return unknown
}

// keeps changes a file and loses nothing: an append, a mode, a new folder.
func keeps(c call) value {
	c.keep(c.file())
	return unknown
}

func removes(c call) value {
	c.remove(c.file(), c.flag("recursive"))
	return unknown
}

func removesTree(c call) value {
	c.remove(c.file(), true)
	return unknown
}

// forEach applies e to each path among the arguments.
func forEach(e effect) effect {
	return func(c call) value {
		for _, name := range words(c.args...) {
			e(c.with(text(name)))
		}
		return unknown
	}
}

// opens takes a mode, or the flags of open(2).
func opens(c call) value {
	mode := c.arg(1, "mode", "flags")
	switch flags := mode.ref; {
	case strings.Contains(flags, "APPEND"):
		mode.text = "a"
	case strings.Contains(flags, "WRONLY"), strings.Contains(flags, "RDWR"), strings.Contains(flags, "CREAT"):
		mode.text = "w"
	}
	return c.open(c.file(), mode.text)
}

// outputs adds its second argument to the open file in its first.
func outputs(c call) value {
	file := c.arg(0)
	if file.ref == outputType && len(file.text) <= maxPath {
		before, _ := c.host.Written(file.text)
		c.host.Wrote(file.text, c.concat(before, c.arg(1).text))
	}
	return unknown
}

// pipes sends its first argument to the open file in its second.
func pipes(c call) value { return outputs(c.with(c.arg(1), c.arg(0))) }

func (c call) source() value { return c.arg(0, "src") }

func (c call) destination() string { return c.arg(1, "dst", "target").text }

// copies makes the file in its second argument from the one in its first.
func copies(c call) value {
	for _, source := range words(c.source().detached()) {
		c.write(c.destination(), loads(c.with(text(source))).text)
	}
	return unknown
}

// copiesTree is like copies, for all that is beneath a folder.
func copiesTree(c call) value {
	for _, source := range words(c.source().detached()) {
		c.touch(source, action.Action{Kind: action.Read, Recursive: true})
	}
	c.write(c.destination(), action.Unknown)
	return unknown
}

func renames(c call) value {
	c.remove(c.source().text, true)
	c.write(c.destination(), action.Unknown)
	return unknown
}

// via is the effect of a call that works as a program does, on sources and a
// destination that may be a folder. Where one isn't known, it is otherwise.
func via(otherwise effect, program ...string) effect {
	return func(c call) value {
		paths := append(words(c.source().detached()), c.destination())
		for _, p := range paths {
			if action.Prefix(p) == "" || isURL(p) || action.Prefix(c.absolute(p)) == "" {
				return otherwise(c)
			}
		}
		c.run(Command{Argv: slices.Concat(program, []string{"--"}, paths), Dir: c.Dir})
		return unknown
	}
}

// The calls that copy or move into a folder if their destination is one.
var (
	cp          = via(copies, "cp")
	cpRecursive = via(copiesTree, "cp", "-r")
	mv          = via(renames, "mv")
)

// links makes its second argument a link to its first.
func links(c call) value {
	if link := c.touch(c.destination(), action.Action{Kind: action.Write, Keeps: true, NoFollow: true}); link != "" {
		c.host.Linked(link, c.source().text)
	}
	return unknown
}

// linksTo is links with the arguments swapped.
func linksTo(c call) value { return links(c.with(c.arg(1, "target"), c.arg(0))) }

// changesDir changes the working directory, for the length of a block if it has one.
func changesDir(c call) value {
	before := c.Dir
	c.Dir = c.absolute(c.file())
	if len(c.Dir) > maxPath {
		c.Dir = action.Unknown
	}
	if block := c.arg(1); block.fn != nil {
		c.replay(block.fn)
		c.Dir = before
	}
	return unknown
}

// loadsDotenv reads the file that an option names, or else .env.
func loadsDotenv(c call) value {
	name, ok := c.option("path", "dotenv_path")
	if !ok {
		if name, ok = c.given(0); !ok || name.shape == list {
			name = text(".env")
		}
	}
	return derived(c.read(name.text))
}
