// Package trust keeps what the owner last accepted: the config in force, and the
// facts about their machine and repository that the daemon works from.
//
// The record lives in the state folder, so nothing that an agent edits in the
// workspace changes it. It holds no secrets.
package trust

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/google/renameio/v2"

	"agentrelay/internal/config"
	"agentrelay/internal/exact"
	"agentrelay/internal/repo"
	"agentrelay/internal/state"
)

// version is the version of the stored record.
const version = 1

// ErrNotInstalled is the error for a workspace with no record.
var ErrNotInstalled = errors.New("AgentRelay is not installed in this repository; run `agentrelay install`")

// A Record is what the owner accepted.
type Record struct {
	Version int `json:"version"`
	// ConfigText is the accepted file, and Config is what it says.
	ConfigText string         `json:"-"`
	Config     *config.Config `json:"-"`

	// Main and CommonDir pin the repository's main tree and git folder.
	Main      string `json:"main"`
	CommonDir string `json:"common_dir"`
	// Identity is that of CommonDir. It tells the moved repository from a copy.
	Identity Identity `json:"identity,omitzero"`
	Home     string   `json:"home"`
	// Git is the real git binary.
	Git string `json:"git"`
	// Env is the daemon's environment: the owner's, less secrets and shims.
	Env []string `json:"env"`
	// WorkPath is the PATH of validators. Unlike the one in Env, it keeps folders
	// inside the workspace, such as a virtual environment.
	WorkPath string `json:"work_path"`
	// Registries and Remotes are the hosts behind those groups of network.allow.
	Registries []string `json:"registries"`
	Remotes    []string `json:"remotes"`
	// GitPrograms are the owner's git settings that run a program.
	GitPrograms []repo.Setting `json:"git_programs"`
	// GitConfined holds the keys of those among them that run code from the workspace.
	GitConfined []string `json:"git_confined,omitempty"`
	// Restricted notes that the owner's own session can't gain privileges, so
	// that this is no sign of a sandbox here.
	Restricted bool `json:"restricted,omitempty"`

	State state.Dir `json:"-"`
}

// An Identity stays with a folder when that is moved within its file system.
type Identity struct {
	Device uint64 `json:"device"`
	Inode  uint64 `json:"inode"`
}

// Identify returns the identity of a folder, which is zero if it is missing.
func Identify(dir string) Identity {
	var st syscall.Stat_t
	_ = syscall.Stat(dir, &st)
	return Identity{uint64(st.Dev), st.Ino} //nolint:unconvert // narrower on macOS
}

// stored is a Record on disk. The config is kept as bytes, since it may be UTF-16.
type stored struct {
	*Record
	ConfigBytes []byte `json:"config"`
}

// Load reads the record in a state folder.
func Load(dir state.Dir) (*Record, error) {
	data, err := os.ReadFile(dir.Trust())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotInstalled
	} else if err != nil {
		return nil, fmt.Errorf("reading the trusted config: %w", err)
	}
	r := &Record{State: dir}
	file := stored{Record: r}
	if err = exact.Unmarshal(data, &file); r.Version > version {
		return nil, fmt.Errorf("%s was written by a newer AgentRelay; upgrade this one", dir.Trust())
	}
	if err == nil && (r.Version == 0 || r.Main == "") {
		err = errors.New("fields are missing")
	}
	if err == nil {
		r.ConfigText = string(file.ConfigBytes)
		r.Config, err = config.Parse(file.ConfigBytes)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); run `agentrelay trust` to write it again", dir.Trust(), err)
	}
	return r, nil
}

// Save puts the record in force.
func (r *Record) Save() error {
	r.Version = version
	data, err := exact.Marshal(stored{r, []byte(r.ConfigText)})
	var indented bytes.Buffer
	if err == nil {
		err = json.Indent(&indented, data, "", "  ")
	}
	if err == nil {
		err = os.MkdirAll(string(r.State), 0o700)
	}
	if err == nil {
		err = renameio.WriteFile(r.State.Trust(), indented.Bytes(), 0o600)
	}
	if err != nil {
		return fmt.Errorf("saving the trusted config: %w", err)
	}
	return nil
}

// Public returns the stored record as a confined process may read it: without the
// owner's environment and git programs, which may hold a credential.
func (r *Record) Public() (string, error) {
	public := *r
	public.Env, public.GitPrograms, public.GitConfined = nil, nil, nil
	data, err := exact.Marshal(stored{&public, []byte(r.ConfigText)})
	return string(data), err
}

// Edited reports whether the workspace's config file differs from the one in force.
func (r *Record) Edited() bool {
	text, err := config.Read(r.Main)
	return err != nil || string(text) != r.ConfigText
}
