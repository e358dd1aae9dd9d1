package journal

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

// Whatever a Writer can make, whole or torn, reads as encoding/json reads it.
func FuzzDecodeAgreesWithJSON(f *testing.F) {
	f.Add("git push", "make", true, 0)
	f.Add("echo \"a\\\"\n\t\x00\x7f <é> \u2028 😀 \\", `","kind":"deny`, false, 0)
	f.Add("\xff", "", false, 40)
	f.Fuzz(func(t *testing.T, command, other string, minor bool, torn int) {
		written := Event{
			V: version, Time: time.Unix(1800000000, int64(len(command))).UTC(), Kind: Allow, Run: other, Unit: command, Entrance: other,
			Command: command, Dir: other, Minor: minor, Unknown: []string{other, command}, Snapshot: other,
			Rule: command, Reason: other, Fix: command, Host: other, Text: command,
		}
		var buffer bytes.Buffer
		encoder := json.NewEncoder(&buffer)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(written); err != nil {
			t.Fatal(err)
		}
		line := buffer.Bytes()
		if !new(Event).scan(string(line)) || Kind(kindOf(line)) != Allow {
			t.Fatalf("%s takes the slow way, or has the wrong kind", line)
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
