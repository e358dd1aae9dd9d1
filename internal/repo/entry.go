package repo

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Path is relative to the root of a worktree, as git prints it. In JSON it
// survives bytes that are not UTF-8.
type Path string

// MarshalText quotes a path that JSON would damage.
func (p Path) MarshalText() ([]byte, error) {
	if !utf8.ValidString(string(p)) || strings.HasPrefix(string(p), `"`) {
		return []byte(strconv.Quote(string(p))), nil
	}
	return []byte(p), nil
}

// UnmarshalText undoes [Path.MarshalText].
func (p *Path) UnmarshalText(data []byte) (err error) {
	path := string(data)
	if strings.HasPrefix(path, `"`) {
		path, err = strconv.Unquote(path)
	}
	*p = Path(path)
	return err
}

// Parents returns the folders above p, from the top down.
func (p Path) Parents() (parents []Path) {
	for i := range len(p) {
		if p[i] == '/' {
			parents = append(parents, p[:i])
		}
	}
	return parents
}

// Within reports whether p is dir or lies below it. The root is ".".
func (p Path) Within(dir Path) bool {
	rest, ok := strings.CutPrefix(string(p), string(dir))
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

// Strings converts paths for a caller that only shows them.
func Strings(paths []Path) []string {
	names := make([]string, len(paths))
	for i, p := range paths {
		names[i] = string(p)
	}
	return names
}

// A Mode is the kind of a file, as git writes it.
type Mode string

// The modes that git knows, folders aside.
const (
	Regular    Mode = "100644"
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Gitlink    Mode = "160000"
)

// IsFile reports whether m is a regular file, executable or not.
func (m Mode) IsFile() bool { return m == Regular || m == Executable }

// An Entry is one version of a file in the repository. The zero Entry stands
// for no file.
type Entry struct {
	Mode Mode   `json:"mode"`
	ID   string `json:"id"`
}

// Exists reports whether e is a file.
func (e Entry) Exists() bool { return e.Mode != "" }

// IsBlob reports whether e has content that can be read.
func (e Entry) IsBlob() bool { return e.Exists() && e.Mode != Gitlink }

func entryOf(mode, id string) Entry {
	if mode == "000000" {
		return Entry{}
	}
	return Entry{Mode(mode), id}
}

// Entries gives some paths a version each.
type Entries map[Path]Entry

// A Change is a path that differs between two trees.
type Change struct {
	Path     Path
	From, To Entry
}

// Diff compares two commits or trees, file by file. from may be "", the unborn HEAD.
func (r *Repo) Diff(ctx context.Context, from, to string) ([]Change, error) {
	from, err := r.TreeOf(ctx, from)
	if err != nil {
		return nil, err
	}
	out, err := r.Output(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--")
	return parseDiff(out), err
}

func parseDiff(out []byte) (changes []Change) {
	for fields := records(out); len(fields) >= 2; fields = fields[2:] {
		if f := strings.Fields(strings.TrimPrefix(fields[0], ":")); len(f) == 5 {
			changes = append(changes, Change{Path(fields[1]), entryOf(f[0], f[2]), entryOf(f[1], f[3])})
		}
	}
	return changes
}

// records splits the output of a command that was given -z.
func records(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// Files returns every file of a commit or tree.
func (r *Repo) Files(ctx context.Context, tree string) (Entries, error) {
	out, err := r.Output(ctx, "ls-tree", "-r", "-z", tree)
	files := Entries{}
	for _, record := range records(out) {
		about, path, _ := strings.Cut(record, "\t")
		if f := strings.Fields(about); len(f) == 3 {
			files[Path(path)] = entryOf(f[0], f[2])
		}
	}
	return files, err
}

// Blobs returns the content of each id.
func (r *Repo) Blobs(ctx context.Context, ids ...string) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	if len(ids) == 0 {
		return blobs, nil
	}
	out, err := r.Run(ctx, Command{Args: []string{"cat-file", "--batch"}, Stdin: strings.NewReader(strings.Join(ids, "\n") + "\n")})
	if err != nil {
		return nil, err
	}
	in := bufio.NewReader(bytes.NewReader(out))
	for _, id := range ids {
		var size int
		if _, err := fmt.Fscanf(in, id+" blob %d\n", &size); err != nil {
			return nil, fmt.Errorf("the repository has no file with the id %s", id)
		}
		data := make([]byte, size+1) // a newline follows
		if _, err := io.ReadFull(in, data); err != nil {
			return nil, err
		}
		blobs[id] = data[:size]
	}
	return blobs, nil
}

// WriteBlob stores data as it is, and returns its id.
func (r *Repo) WriteBlob(ctx context.Context, data []byte) (string, error) {
	return r.RunLine(ctx, Command{Args: []string{"hash-object", "-w", "--no-filters", "--stdin"}, Stdin: bytes.NewReader(data)})
}

// TreeOf returns a name for the tree of a commit. For "", the unborn HEAD, that
// is the id of the empty tree.
func (r *Repo) TreeOf(ctx context.Context, commit string) (string, error) {
	if commit != "" {
		return commit + "^{tree}", nil
	}
	return r.Line(ctx, "mktree")
}
