package classify

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// split adds the fields that an expanded word gives after splitting and globbing.
func (e *evaluator) split(fields []string, segments []segment) []string {
	var word []segment
	flush := func() {
		if slices.ContainsFunc(word, func(s segment) bool { return s.kind == quoted || s.text != "" }) {
			fields = e.glob(fields, word)
		}
		word = word[:0]
	}
	for _, s := range segments {
		switch s.kind {
		case boundary:
			flush()
		case expanded:
			e.loose = e.loose || hasHole(s.text)
			ifs := e.separators()
			if hasHole(ifs) {
				s.text, ifs, e.loose = action.Either(s.text, ""), "", true
			}
			for rest, more := s.text, true; more; {
				var piece string
				var hard bool
				piece, rest, hard, more = cutField(rest, ifs)
				if word = append(word, segment{piece, bare}); hard {
					word = append(word, segment{"", quoted})
				}
				if more {
					e.charge(len(piece) + fieldCost)
					flush()
				}
			}
		default:
			word = append(word, s)
		}
	}
	flush()
	return fields
}

// separators returns IFS.
func (e *evaluator) separators() string {
	if ifs, set := e.s.variable("IFS").text(); set != no {
		return ifs
	}
	return defaultIFS.items[0]
}

// cutField cuts text at its first separator. A hard one is more than white
// space, and ends a field even if that is empty.
func cutField(text, ifs string) (field, rest string, hard, found bool) {
	at := strings.IndexAny(text, ifs)
	if at < 0 {
		return text, "", false, false
	}
	rest = trimBlanks(text[at:], ifs)
	if rest != "" && strings.IndexByte(ifs, rest[0]) >= 0 {
		rest, hard = trimBlanks(rest[1:], ifs), true
	}
	return text[:at], rest, hard, true
}

// trimBlanks removes the white space of IFS from the start of text.
func trimBlanks(text, ifs string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool { return isBlank(r, ifs) })
}

func isBlank(r rune, ifs string) bool {
	return (r == ' ' || r == '\t' || r == '\n') && strings.ContainsRune(ifs, r)
}
