// Package action is the vocabulary between classify and policy: the things a
// command would do, with no opinion on whether it may.
package action

// Kind says what sort of thing an action does.
type Kind string

// The kinds of action.
const (
	Exec        Kind = "exec"         // starts Argv; reported for a wrapper and again for what it wraps
	Read        Kind = "read"         // reads the content of Path
	Write       Kind = "write"        // creates Path, or changes its content or metadata
	Delete      Kind = "delete"       // removes Path, or moves it away
	Connect     Kind = "connect"      // reaches Host
	Push        Kind = "push"         // pushes from the repository in Git
	Discard     Kind = "discard"      // makes git drop what Git describes
	Commit      Kind = "commit"       // makes a commit in the repository in Git
	BypassHooks Kind = "bypass-hooks" // skips git hooks, or sets git config that runs a program
	RunDownload Kind = "run-download" // runs downloaded text as code
	Publish     Kind = "publish"      // publishes, deploys or merges
	Destroy     Kind = "destroy"      // destroys a cluster, bucket, database, volume or device
	Privilege   Kind = "privilege"    // raises privileges, or acts on the whole machine
	Tamper      Kind = "tamper"       // stops AgentRelay, or runs one of its owner's commands
	Signal      Kind = "signal"       // sends a signal to the process PID
	Opaque      Kind = "unknown"      // runs a program or code whose effects are not known
	Unreadable  Kind = "unreadable"   // can't be understood; Detail says why
)

// An Action is one thing that a command would do. Its strings may contain
// holes; see [Known].
type Action struct {
	Kind Kind
	// Argv is the simple command that causes the action, after expansion.
	Argv []string
	// Detail is a few words for people, such as "drops the table orders".
	Detail string

	// Path is absolute, unless it starts with a hole. It has not been cleaned,
	// since ".." after a symlink can only be resolved on disk.
	Path string
	// Recursive extends the action to everything beneath Path.
	Recursive bool
	// NoFollow means that a symlink at Path is itself the target.
	NoFollow bool
	// Keeps marks a Write that loses no content: an append, a mode change, mkdir.
	Keeps bool
	// Guessed marks a Path or Host inferred from the shape of an argument to an
	// unknown tool.
	Guessed bool

	// Host is a lower-case name or an address without brackets. Port is 0 when
	// it is not known.
	Host string
	Port int

	// PID is the target of a Signal. A negative one is a process group.
	PID int

	// Git is set for actions on a repository.
	Git *Git

	// Succeeded is how many of the actions just before this one come from the same
	// command, or from commands that must have succeeded for it to run, as in
	// "a && b && c". It may be too low.
	Succeeded int

	// Uncertain marks an action in a branch of a script file that may never run.
	Uncertain bool
}
