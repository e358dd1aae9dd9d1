package wire

import (
	"bytes"
	"errors"
	"reflect"
	"testing"
)

var request = &Request{
	Entrance: Shim, Argv: []string{"sh", "-c", "", "\xff\x00"}, Words: []string{"a"}, Dir: "/w", Env: []string{"A=b"}, Input: "in", OwnersHook: true,
}

func TestMessagesRoundTrip(t *testing.T) {
	if got, err := DecodeRequest(request.Encode()); err != nil || !reflect.DeepEqual(got, request) {
		t.Errorf("got %+v, %v", got, err)
	}
	verdict := Verdict{Decision: Deny, Message: "no", Output: "{}"}
	if got, err := DecodeVerdict(verdict.Encode()); err != nil || got != verdict {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnOversizedFrameIsRefusedByItsHeader(t *testing.T) {
	header := appendSize([]byte{byte(KindRequest)}, MaxBody+1)
	if _, _, err := ReadFrame(bytes.NewReader(header)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func FuzzDecodeRequest(f *testing.F) {
	f.Add(request.Encode())
	f.Add(request.Encode()[:20])
	f.Add([]byte("\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, body []byte) {
		if r, err := DecodeRequest(body); err == nil && !bytes.Equal(r.Encode(), body) {
			t.Errorf("%q decoded as %+v", body, r)
		}
	})
}
