// Package config reads .agentrelay/config.yaml.
//
// Every key is optional. [Parse] fills in the defaults and rejects anything it
// does not understand, naming the line: a broken file never reads as the
// defaults.
package config

import "time"

// File is where the config lives, relative to the workspace.
const File = ".agentrelay/config.yaml"

// Config is the owner's configuration, with defaults filled in.
type Config struct {
	Guards     Guards      `yaml:"guards"`
	Network    Network     `yaml:"network"`
	Validators []Validator `yaml:"validators"`
	// Setup is the shell command that readies a new worktree.
	Setup     string    `yaml:"setup"`
	Isolation Isolation `yaml:"isolation"`
	// Agent is the agent's command, as a plain word list.
	Agent  string `yaml:"agent"`
	Budget Budget `yaml:"budget"`
	// Notify is the owner's shell command that gets a summary on stdin.
	Notify string `yaml:"notify"`
}

// Guards adjusts the default policy.
type Guards struct {
	// ForbidPath holds gitignore patterns, added to the built-in list.
	ForbidPath []string `yaml:"forbid_path"`
	// AllowPath holds exceptions to ForbidPath and the built-in list.
	AllowPath []string `yaml:"allow_path"`
	// Writable holds folders besides the workspace and scratch. They may start
	// with "~", or be relative to the workspace.
	Writable []string `yaml:"writable"`
	// ForbidCmd and AllowCmd hold word prefixes.
	ForbidCmd []Words `yaml:"forbid_cmd"`
	AllowCmd  []Words `yaml:"allow_cmd"`
	Disable   []Rule  `yaml:"disable"`

	Push             Push             `yaml:"push"`
	PushBranches     []string         `yaml:"push_branches"`
	UnsupervisedPush UnsupervisedPush `yaml:"unsupervised_push"`
}

// Words is a command written as a plain word list, already split.
type Words []string

// Push says when an agent may push.
type Push string

// The values of guards.push.
const (
	PushNever    Push = "never"
	PushVerified Push = "verified"
)

// UnsupervisedPush says what pre-push does outside a supervised process.
type UnsupervisedPush string

// The values of guards.unsupervised_push.
const (
	UnsupervisedAsk   UnsupervisedPush = "ask"
	UnsupervisedAllow UnsupervisedPush = "allow"
)

// Network lists what may be reached.
type Network struct {
	// Allow holds the groups below, and host, *.domain and host:port entries.
	Allow []string `yaml:"allow"`
}

// The groups that network.allow may name.
const (
	GroupModel      = "model"
	GroupRegistries = "registries"
	GroupRemotes    = "remotes"
)

// A Validator is a command that must pass before a unit is done.
type Validator struct {
	Name    string        `yaml:"name"`
	Run     string        `yaml:"run"`
	Timeout time.Duration `yaml:"timeout"`
	// EnvFile names a dotenv file of secrets for this validator alone.
	EnvFile string `yaml:"env_file"`
}

// Isolation says how the agent is confined.
type Isolation struct {
	Mode  Mode   `yaml:"mode"`
	Image string `yaml:"image"`
	// Memory and CPUs are 0 for the host's size.
	Memory Bytes   `yaml:"memory"`
	CPUs   float64 `yaml:"cpus"`
	// Readable holds folders of the home folder that a confined agent may read,
	// written as in Guards.Writable.
	Readable []string `yaml:"readable"`
	// Nested lets any command in a native sandbox make user namespaces.
	Nested bool `yaml:"nested"`
	// PassEnv names the secrets that the agent may see.
	PassEnv []string `yaml:"pass_env"`
}

// Bytes is a size, written as 512m or 4g.
type Bytes int64

// Mode names an isolation back end.
type Mode string

// The values of isolation.mode.
const (
	ModeAuto   Mode = "auto"
	ModeNative Mode = "native"
	ModeDocker Mode = "docker"
	ModeOff    Mode = "off"
)

// Budget limits unattended work. A zero USD, Tokens or Time is no limit.
type Budget struct {
	USD float64 `yaml:"usd"`
	// Tokens counts cached ones too. It is the cap for an agent that reports no cost.
	Tokens   int64         `yaml:"tokens"`
	Time     time.Duration `yaml:"time"`
	Attempts int           `yaml:"attempts"`
}

// DefaultTimeout is how long a validator may run unless it says otherwise.
const DefaultTimeout = 10 * time.Minute

// Default returns the config that an empty file stands for.
func Default() *Config {
	return &Config{
		Guards:    Guards{Push: PushNever, PushBranches: []string{"agent/*"}, UnsupervisedPush: UnsupervisedAsk},
		Network:   Network{Allow: []string{GroupModel, GroupRegistries, GroupRemotes}},
		Isolation: Isolation{Mode: ModeAuto},
		Agent:     "claude",
		Budget:    Budget{USD: 20, Time: 8 * time.Hour, Attempts: 3},
	}
}
