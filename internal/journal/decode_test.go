package journal

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

// Whatever a Writer can make, whole or torn, means what it would to encoding/json.
func FuzzDecodeAgreesWithJSON(f *testing.F) {
	f.Add("git push", "make", true, 0)
	f.Add("echo \"a\\\"\n\t\x00\x7f <é> \u2028 😀 \\", `","kind":"deny`, false, 0)
	f.Add(`,"minor":true`, `,`, false, 0)
	f.Add("\xff", "", false, 40)
	f.Fuzz(func(t *testing.T, command, other string, minor bool, torn int) {
		written := Event{
			V: version, Time: time.Unix(1800000000, int64(len(command))).UTC(), Kind: Allow, Run: other, Unit: command, Entrance: other,
			Command: command, Dir: other, Minor: minor, NoDaemon: !minor, Unknown: []string{other, command}, Snapshot: other,
			Rule: command, Reason: other, Fix: command, Host: other, Text: command,
		}
		line := written.AppendJSON(nil)
		ended := written
		ended.Exit = &torn
		var ours, theirs Event
		standard, _ := json.Marshal(ended)
		if json.Unmarshal(ended.AppendJSON(nil), &ours) != nil || json.Unmarshal(standard, &theirs) != nil || !reflect.DeepEqual(ours, theirs) {
			t.Fatalf("%s does not say what %s does", ended.AppendJSON(nil), standard)
		}
		if !new(Event).scan(string(line)) || Kind(kindOf(line)) != Allow {
			t.Fatalf("%s takes the slow way, or has the wrong kind", line)
		}
		if (&Reader{SkipMinor: true}).wants(line) == minor {
			t.Fatalf("%s is taken for minor: %v", line, !minor)
		}
		if torn > 0 && torn < len(line) {
			line = append(line[:torn], '\n')
		}
		var want Event
		whole := json.Unmarshal(line, &want) == nil
		if got, ok := decode(line); ok != whole || ok && !reflect.DeepEqual(*got, want) {
			t.Errorf("%s reads as %+v, %v; want %+v, %v", line, got, ok, want, whole)
		}
	})
}
