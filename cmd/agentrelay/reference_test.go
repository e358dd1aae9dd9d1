package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"agentrelay/internal/rig"
)

// A page is what the reference says of one command.
type page struct {
	name, usage, summary, detail string
	examples                     []string
	options                      []option
}

type option struct{ name, help string }

const common = "Every command takes -C DIR and works from any folder of the repository. " +
	"The exit status is 0 for yes, 1 for no (refused, not done, needs attention) and 2 for a usage or config error. " +
	"A shim's refusal exits 126, and run exits as the agent did."

func pages(t *testing.T) []page {
	parser, err := newParser(new(cli))
	if err != nil {
		t.Fatal(err)
	}
	var list []page
	for _, node := range parser.Model.Leaves(true) {
		detail, examples, _ := strings.Cut(strings.Replace(node.Detail, "Examples:", "Example:", 1), "Example:")
		p := page{name: node.Path(), usage: "agentrelay " + node.Path(), summary: node.Help, detail: strings.TrimSpace(detail)}
		for line := range strings.Lines(strings.TrimSpace(examples)) {
			p.examples = append(p.examples, strings.TrimSpace(line))
		}
		if len(node.Flags) > 0 {
			p.usage += " [flags]"
		}
		for _, arg := range node.Positional {
			if arg.PassthroughMode != kong.PassThroughModeNone {
				p.usage += " --"
			}
			p.usage += " " + arg.Summary()
			p.options = append(p.options, option{"<" + arg.Name + ">", arg.Help})
		}
		for _, flag := range node.Flags {
			if !flag.Hidden {
				p.options = append(p.options, option{flag.String(), flag.Help})
			}
		}
		list = append(list, p)
	}
	return list
}

func TestEveryCommandShowsAnExample(t *testing.T) {
	for _, p := range pages(t) {
		if !strings.Contains(strings.Join(p.examples, "\n"), "agentrelay "+p.name) {
			t.Errorf("%s --help shows no example of it", p.name)
		}
	}
}

func TestGeneratedCommandReference(t *testing.T) {
	var out strings.Builder
	fmt.Fprintf(&out, "# Commands\n\n<!-- Generated from the commands' own help by `make generate`. -->\n\n%s\n", common)
	for _, p := range pages(t) {
		fmt.Fprintf(&out, "\n## %s\n\n`%s`\n\n%s\n", p.name, p.usage, strings.TrimSpace(p.summary+" "+p.detail))
		if len(p.options) > 0 {
			out.WriteString("\n| Option | Meaning |\n|---|---|\n")
		}
		for _, o := range p.options {
			fmt.Fprintf(&out, "| `%s` | %s |\n", o.name, strings.ReplaceAll(o.help, "|", `\|`))
		}
		fmt.Fprintf(&out, "\n```sh\n%s\n```\n", strings.Join(p.examples, "\n"))
	}
	rig.Generated(t, "docs/commands.md", out.String())
}

func TestGeneratedManPage(t *testing.T) {
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "…", "...", "\n\n", "\n.PP\n\\&", "\n", "\n\\&")
	roff := func(text string) string { return `\&` + escape.Replace(text) }
	var out strings.Builder
	fmt.Fprintf(&out, ".\\\" Generated from the commands' own help by `make generate`.\n.TH AGENTRELAY 1\n"+
		".SH NAME\nagentrelay \\- supervise an AI coding agent that works unattended\n"+
		".SH SYNOPSIS\n.B agentrelay\n.I command\n[flags]\n.SH DESCRIPTION\n%s\n.SH COMMANDS\n", roff(common))
	for _, p := range pages(t) {
		fmt.Fprintf(&out, ".SS %s\n%s\n", roff(p.usage), roff(strings.TrimSpace(p.summary+" "+p.detail)))
		for _, o := range p.options {
			fmt.Fprintf(&out, ".TP\n.B %s\n%s\n", roff(o.name), roff(o.help))
		}
		fmt.Fprintf(&out, ".PP\n.EX\n%s\n.EE\n", roff(strings.Join(p.examples, "\n")))
	}
	out.WriteString(".SH FILES\n.TP\n.I .agentrelay/config.yaml\nThe config.\n.TP\n.I $XDG_STATE_HOME/agentrelay/\nEach repository's journal, evidence and snapshots.\n" +
		".TP\n.I /usr/share/doc/agentrelay/\nThe manual.\n")
	rig.Generated(t, "packaging/agentrelay.1", out.String())
}
