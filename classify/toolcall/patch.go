package toolcall

import (
	"strings"

	"agentrelay/classify/action"
)

// patch reads the headers of an apply_patch text. Agents forgive spaces around a
// header, so this does too.
func (r *reader) patch(text string) {
	before, updated := len(r.Actions), ""
	for line := range strings.Lines(text) {
		header, ok := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		verb, name, _ := strings.Cut(header, ":")
		if name = strings.TrimSpace(name); !ok || name == "" {
			continue
		}
		switch verb {
		case "Add File", "Update File":
			r.onFile(name, action.Action{Kind: action.Write})
			updated = name
		case "Delete File":
			r.onFile(name, action.Action{Kind: action.Delete, NoFollow: true})
		case "Move to":
			if updated != "" {
				r.onFile(updated, action.Action{Kind: action.Delete, NoFollow: true})
			}
			r.onFile(name, action.Action{Kind: action.Write})
			updated = ""
		}
	}
	if len(r.Actions) == before {
		r.unreadable("the patch names no file")
	}
}
