package shim

import (
	"errors"
	"os"

	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// FallbackCommand is the hidden agentrelay command that answers a request when
// the daemon does not. It takes the state folder, reads a request frame on stdin,
// and writes a verdict frame to stdout.
const FallbackCommand = "fallback"

// Ask returns the verdict on a request: the daemon's, or else agentrelay's own,
// or else a refusal.
func Ask(dir state.Dir, request *wire.Request) wire.Verdict {
	verdict, err := AskDaemon(dir, request)
	if err != nil && !errors.Is(err, wire.ErrTooLarge) {
		verdict, err = askProgram(dir, request)
	}
	if err != nil {
		return Unjudged(err)
	}
	return verdict
}

// Unjudged is the refusal of a command that could not be judged.
func Unjudged(cause error) wire.Verdict {
	return wire.Verdict{Decision: wire.Deny, Message: "agentrelay: refused, because no verdict could be had: " + cause.Error() +
		".\nDo not work around this. The owner can run `agentrelay doctor`."}
}

// AskDaemon is [Ask] with no fallback.
func AskDaemon(dir state.Dir, request *wire.Request) (wire.Verdict, error) {
	conn, err := wire.Dial(dir.Agent())
	if err != nil {
		return wire.Verdict{}, err
	}
	defer conn.Close()
	return conn.Ask(request)
}

// askProgram runs [FallbackCommand].
func askProgram(dir state.Dir, request *wire.Request) (wire.Verdict, error) {
	childIn, send, err := os.Pipe()
	if err != nil {
		return wire.Verdict{}, err
	}
	defer send.Close()
	receive, childOut, err := os.Pipe()
	if err != nil {
		_ = childIn.Close()
		return wire.Verdict{}, err
	}
	defer receive.Close()
	argv := []string{"agentrelay", FallbackCommand, string(dir)}
	child, err := os.StartProcess(dir.Program(), argv, &os.ProcAttr{Files: []*os.File{childIn, childOut, os.Stderr}})
	_, _ = childIn.Close(), childOut.Close()
	if err != nil {
		return wire.Verdict{}, errors.New("the daemon is not running, and the agentrelay program is missing")
	}
	defer child.Wait() //nolint:errcheck // the verdict is its whole result
	if _, err := send.Write(wire.AppendFrame(nil, wire.KindRequest, request.Encode())); err != nil {
		return wire.Verdict{}, err
	}
	_, body, err := wire.ReadFrame(receive)
	if err != nil {
		return wire.Verdict{}, errors.New("the daemon is not running, and the agentrelay program gave no answer")
	}
	return wire.DecodeVerdict(body)
}
