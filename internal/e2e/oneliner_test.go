package e2e

import (
	"testing"

	"agentrelay/internal/rig"
)

// Each interpreter is refused a secret, and then really reads an ordinary file
// with the same code.
func TestOneLinersAreJudgedByWhatTheyOpen(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "").Shimmed()
	m.Write(".env", "made-up secret")
	m.Write("notes.txt", "plain notes")
	for program, options := range map[string]string{
		"python3": ` -c "print(open('$file').read(), end='')"`,
		"node":    " <<EOF\nprocess.stdout.write(require('fs').readFileSync('$file'))\nEOF",
		"ruby":    ` -e "print File.read('$file')"`,
		"perl":    ` -e "open F, '<$file'; print <F>"`,
	} {
		path := rig.Need(t, program)
		m.Exec("sh", "-c", "file=.env; "+path+options).Exits(126).Says("secret-path").Lacks("made-up secret")
		m.Exec("sh", "-c", "file=notes.txt; "+path+options).OK().Prints("plain notes")
	}
}
