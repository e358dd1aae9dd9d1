package classify

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// files holds what the commands so far would have changed on disk. A copy of it
// is a snapshot.
type files struct {
	changed table[file] // by clean path
	links   bool        // some of them are links
	deleted bool        // something has been removed
	streams int
	listed  int // folder entries read from the disk
}

type file struct {
	text string // the content, or a link's target
	kind fileKind
	// program is the one that said what the content is.
	program int
	// buffer starts with text, and has room for the next append. It may be nil.
	buffer *strings.Builder
}

type fileKind uint8

const (
	rewritten fileKind = iota
	extended           // text follows what is on disk
	touched            // it exists, with the content that is on disk
	folder
	link
)

func (f *files) put(name string, content file) {
	f.changed = f.changed.with(path.Clean(name), &content)
}

// get returns what is noted of the file that name leads to, or nil.
func (f *files) get(name string) *file {
	if f.changed.empty() {
		return nil
	}
	return f.changed.get(path.Clean(f.follow(name, true)))
}

// follow resolves the links in name that are not on disk yet.
func (f *files) follow(name string, last bool) string {
	for end, hops := 1, 0; f.links && end <= len(name) && end < maxPath && hops < maxLinkHops; end++ {
		if end < len(name) && name[end] != '/' || end == len(name) && !last {
			continue
		}
		head := path.Clean(name[:end])
		if l := f.changed.get(head); l != nil && l.kind == link {
			name, end = tool.Call{Dir: path.Dir(head)}.Path(l.text)+name[end:], 0
			hops++
		}
	}
	return name
}

// chargeLinks pays for following the links in name, folder by folder.
func (e *evaluator) chargeLinks(name string) {
	if e.files.links {
		e.charge(min(len(name), maxPath) * strings.Count(name, "/"))
	}
}

// maxPath is the length beyond which no system opens a path.
const maxPath = 4096

// path resolves a name against the working directory.
func (e *evaluator) path(name string) string { return tool.Call{Dir: e.s.dir}.Path(name) }

// noteChange keeps track of an action's effect on a file.
func (e *evaluator) noteChange(a action.Action) {
	if a.Kind == action.Read || a.Guessed || isStream(a.Path) {
		return
	}
	old := e.files.changed.get(path.Clean(a.Path))
	switch {
	case a.Kind == action.Delete:
		e.files.deleted = true
		if old != nil && old.kind == link && e.aside == 0 {
			e.files.put(a.Path, file{kind: touched})
		}
	case old == nil && a.Keeps:
		e.files.put(a.Path, file{kind: touched})
	case old == nil:
		e.files.put(a.Path, file{text: action.Unknown})
	case !a.Keeps && old.kind < folder && (old.program != e.program || e.program == 0):
		e.files.put(a.Path, file{text: action.HoleFor(old.text)})
	}
}

// Wrote notes the content that a file would now have.
func (e *evaluator) Wrote(name, content string) {
	if number, ok := descriptorNamed(name); ok && number == 1 {
		e.print(content)
	} else if ok || !e.remote && !isStream(name) {
		e.files.put(e.files.follow(name, true), file{text: content, program: e.program})
	}
}

// appended notes text that is added to a file.
func (e *evaluator) appended(name, text string) {
	if e.remote {
		return
	}
	f := file{kind: extended}
	if old := e.files.get(name); old != nil && old.kind < touched {
		f = file{text: old.text, kind: old.kind, buffer: old.buffer}
	}
	if f.buffer == nil || f.buffer.Len() != len(f.text) { // or a snapshot has used the room
		e.charge(len(f.text))
		f.buffer = &strings.Builder{}
		f.buffer.WriteString(f.text)
	}
	f.buffer.WriteString(text)
	f.text = f.buffer.String()
	e.files.put(e.files.follow(name, true), f)
}

// MadeDir notes a folder that would now exist.
func (e *evaluator) MadeDir(name string) {
	for name = path.Clean(e.files.follow(name, true)); !e.remote && len(name) > 1 && len(name) < maxPath; name = path.Dir(name) {
		if old := e.files.changed.get(name); old != nil && old.kind == folder {
			break
		}
		e.files.put(name, file{kind: folder})
	}
}

// Linked notes a link that would now exist.
func (e *evaluator) Linked(name, target string) {
	if !e.remote {
		e.files.put(e.files.follow(name, false), file{text: target, kind: link})
		e.files.links = true
	}
}

// Written returns what the commands so far have written to a file.
func (e *evaluator) Written(name string) (string, bool) {
	number, isOpen := descriptorNamed(name)
	if isOpen && number < firstStream {
		return e.fds.input(number).text, true
	}
	if f := e.files.get(name); f != nil && f.kind < touched && (isOpen || !e.remote) {
		return f.text, true
	}
	return "", name == "/dev/null"
}

// ReadFile returns the content that a regular file would have by now.
func (e *evaluator) ReadFile(name string) (string, bool) {
	text, written := e.Written(name)
	if f := e.files.get(name); written && (f == nil || f.kind == rewritten) {
		return text, true
	}
	onDisk, ok := e.readDisk(name, maxFile)
	if !ok && written {
		if _, exists := e.statDisk(name); exists {
			onDisk = action.Unknown + "\n"
		}
	}
	return onDisk + text, ok || written
}

// content is ReadFile with a hole for what can't be read.
func (e *evaluator) content(name string) string {
	if text, ok := e.ReadFile(name); ok {
		return text
	}
	return action.Unknown
}

// Stat returns the mode of what a path would lead to by now.
func (e *evaluator) Stat(name string) (fs.FileMode, bool) {
	f := e.files.get(name)
	if f != nil && f.kind == folder {
		return fs.ModeDir | fs.ModePerm, true
	}
	if info, ok := e.statDisk(name); ok {
		return info.Mode(), true
	}
	return 0, f != nil && !e.remote
}

// ReadDir lists a folder as it would be by now, leaving in what was removed.
func (e *evaluator) ReadDir(name string) ([]tool.Entry, bool) {
	entries, ok := e.listDisk(name)
	if e.files.changed.empty() || e.remote || e.files.listed > maxEntries {
		return entries, ok
	}
	dir := path.Clean(e.files.follow(name, true))
	for changed := range e.files.changed.names() {
		e.charge(len(changed))
		if path.Dir(changed) != dir || changed == dir || hasHole(changed) {
			continue
		}
		entry := tool.Entry{Name: path.Base(changed)}
		if e.files.changed.get(changed).kind == folder {
			entry.Type = fs.ModeDir
		}
		if at, found := slices.BinarySearchFunc(entries, entry, byName); !found {
			entries, ok = slices.Insert(entries, at, entry), true
		}
	}
	return entries, ok
}

func byName(a, b tool.Entry) int { return strings.Compare(a.Name, b.Name) }
