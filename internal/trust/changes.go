package trust

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentrelay/internal/config"
	"agentrelay/internal/redact"
)

// Changes describes what the owner would accept by putting fresh in force in
// place of old. It is empty if that is nothing that needs their consent.
func Changes(old, fresh *Record) string {
	var out strings.Builder
	if patch := diff.Diff("in force", readable(old.ConfigText), config.File, readable(fresh.ConfigText)); patch != nil {
		_, hunks, _ := strings.Cut(string(patch), "\n") // the first line repeats the next two
		out.WriteString(hunks)
	}
	added(&out, "registry", old.Registries, fresh.Registries)
	added(&out, "remote", old.Remotes, fresh.Remotes)
	added(&out, "git setting that runs a program", old.programs(), fresh.programs())
	return strings.TrimSuffix(out.String(), "\n")
}

func readable(configText string) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), []byte(configText)) // it has parsed
	return text
}

func added(out *strings.Builder, what string, old, fresh []string) {
	for _, item := range fresh {
		if !slices.Contains(old, item) {
			fmt.Fprintf(out, "New %s: %q\n", what, redact.New().String(item))
		}
	}
}

func (r *Record) programs() []string {
	var list []string
	for _, setting := range r.GitPrograms {
		list = append(list, setting.Key+" = "+setting.Value)
	}
	return list
}
