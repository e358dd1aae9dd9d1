// Command agentrelay supervises an AI coding agent that works unattended.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"

	"agentrelay/internal/keeper"
	"agentrelay/internal/shim"
	"agentrelay/internal/state"
	"agentrelay/internal/ui"
	"agentrelay/internal/version"
)

type cli struct {
	Dir     string           `short:"C" default:"." placeholder:"DIR" predictor:"folder" help:"Work as if started in DIR."`
	Version kong.VersionFlag `help:"Print the version."`

	Run      runCmd        `cmd:"" help:"Supervise an agent, or any other program."`
	Work     workCmd       `cmd:"" help:"Work through a task list, unattended."`
	Setup    setupCommands `embed:""`
	Trust    trustCmd      `cmd:"" help:"Accept the edited config."`
	Env      envCmd        `cmd:"" help:"Print the exports that put a shell under the shims."`
	Check    checkCmd      `cmd:"" help:"Give the verdict on a command, running nothing."`
	Units    unitCommands  `embed:""`
	Report   reportCmd     `cmd:"" help:"Tell what happened, starting with what needs you."`
	Status   statusCmd     `cmd:"" help:"Show what is in force."`
	Log      logCmd        `cmd:"" help:"Show the journal."`
	Stop     stopCmd       `cmd:"" help:"End every run, and the daemon."`
	Daemon   daemonCmd     `cmd:"" hidden:""`
	Fallback fallbackCmd   `cmd:"" hidden:""`
	Driver   driverCmd     `cmd:"" hidden:""`
	Confine  confineCmd    `cmd:"" hidden:""`
}

func main() {
	// Where the shim binary is missing, a copy of this one stands in.
	if self, _ := os.Executable(); filepath.Base(self) == state.ShimName || filepath.Base(filepath.Dir(self)) == "shims" && shim.IsShim(self) {
		os.Exit(shim.Main(os.Args))
	}
	terminal := ui.Standard()
	// A keeper starts with every run, and has no time for a command line parser.
	if len(os.Args) > 1 && os.Args[1] == keeper.Command {
		os.Exit(terminal.Status(keeper.Main(os.Args[2:])))
	}
	os.Exit(terminal.Status(execute(os.Args[1:], terminal)))
}

// only returns the part of [cli] that a line starting with word needs.
// Making a parser for every command takes longer than most commands do.
func only(word string) reflect.Value {
	var common, named []reflect.StructField
	var search func(reflect.Type)
	search = func(group reflect.Type) {
		for field := range group.Fields() {
			if _, embedded := field.Tag.Lookup("embed"); embedded {
				search(field.Type)
			} else if _, isCommand := field.Tag.Lookup("cmd"); !isCommand {
				common = append(common, field)
			} else if strings.ToLower(field.Name) == word {
				named = append(named, field)
			}
		}
	}
	if search(reflect.TypeFor[cli]()); named == nil {
		return reflect.ValueOf(&cli{})
	}
	return reflect.New(reflect.StructOf(append(common, named...)))
}

func newParser(commands any) (*kong.Kong, error) {
	return kong.New(commands,
		kong.Name("agentrelay"),
		kong.Description("AgentRelay supervises an AI coding agent that works unattended.\n\nExample:\n  agentrelay run -- claude"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		keepBytes(), explainDurations(),
		kong.Vars{"version": "agentrelay " + version.String()},
	)
}

func execute(args []string, terminal *ui.Terminal) error {
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		// The flag goes first: after "run" it could be taken for the agent's.
		args = append([]string{"--help"}, args[1:]...)
	case args[0] == "version":
		args = []string{"--version"}
	}
	commands := only(args[0])
	parser, err := newParser(commands.Interface())
	if err != nil {
		return err
	}
	// The scripts in packaging/completions call us with the line to complete in this variable.
	if os.Getenv("COMP_LINE") != "" {
		kongplete.Complete(parser, kongplete.WithPredictor("folder", complete.PredictDirs("*")))
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return usageError(err)
	}
	return parsed.Run(&app{Terminal: terminal, ctx: context.Background(), dir: commands.Elem().FieldByName("Dir").String()})
}

// usageError adds to the parser's complaint an example of the command that was meant.
func usageError(err error) error {
	usage, ok := errors.AsType[*kong.ParseError](err)
	if !ok || usage.Context == nil || usage.Context.Selected() == nil {
		return fmt.Errorf("%w\nFor the commands, see `agentrelay --help`", err)
	}
	command := usage.Context.Selected()
	if _, examples, found := strings.Cut(command.Detail, "\n  agentrelay "); found {
		example, _, _ := strings.Cut(examples, "\n")
		err = fmt.Errorf("%w\nExample: agentrelay %s", err, example)
	}
	return fmt.Errorf("%w\nFor more, see `agentrelay %s --help`", err, command.Path())
}
