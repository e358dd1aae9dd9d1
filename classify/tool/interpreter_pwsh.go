package tool

import (
	"encoding/base64"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"agentrelay/classify/action"
	"agentrelay/classify/oneliner"
)

// powerShellOptions lists the options that take a value or end the run. Any case
// and any prefix will do; of those that share one, the first wins.
var powerShellOptions = strings.Fields(`command commandwithargs cwa file encodedcommand ec executionpolicy ep
	windowstyle workingdirectory wd outputformat of inputformat if configurationname configurationfile
	custompipename settingsfile version help ?`)

// powerShellOption returns the full name of the option in word, "" for a
// switch, and false if word is an operand.
func powerShellOption(word string) (string, bool) {
	typed := strings.ToLower(strings.TrimLeft(word, "-"))
	if typed == "" || word[0] != '-' {
		return "", false
	}
	for _, name := range powerShellOptions {
		if strings.HasPrefix(name, typed) && typed != "i" && typed != "s" {
			return name, true
		}
	}
	return "", true
}

func runPowerShell(c Call, a *Args) string {
	in := interpreter{c, oneliner.PowerShell()}
	words := a.Operands
	for len(words) > 0 {
		name, isOption := powerShellOption(words[0])
		if !isOption {
			break
		}
		if words = words[1:]; name == "" {
			continue
		}
		if len(words) == 0 {
			return action.Unknown
		}
		switch name {
		case "command":
			return in.powerShellCommand(words)
		case "commandwithargs", "cwa":
			return in.code("", words[0], words[1:])
		case "file":
			return in.script(words)
		case "encodedcommand", "ec":
			return in.code("", decodeCommand(words[0]), nil)
		case "workingdirectory", "wd":
			in.Dir = in.Path(words[0])
		}
		words = words[1:]
	}
	// Windows PowerShell takes operands for a command, and pwsh for a file.
	if len(words) > 0 && !strings.HasPrefix(strings.ToLower(c.Name()), "pwsh") {
		return in.powerShellCommand(words)
	}
	return in.script(words)
}

func (in interpreter) powerShellCommand(words []string) string {
	if words[0] == "-" {
		return in.script(nil)
	}
	return in.code("", strings.Join(words, " "), nil)
}

// decodeCommand returns the text of an -EncodedCommand: UTF-16 in base 64.
func decodeCommand(encoded string) string {
	if action.IsDownloaded(encoded) {
		return action.Downloaded
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err == nil {
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data)
	}
	if err != nil {
		return action.Unknown
	}
	return strings.ReplaceAll(string(data), "\x00", " ")
}
