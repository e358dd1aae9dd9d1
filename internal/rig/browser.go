package rig

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"
)

// A Browser is one tab of a headless Chromium, driven over a pipe. It resolves no
// host name, and is for local files.
type Browser struct {
	// Requests holds the URL of all that its pages tried to load. Complaints holds
	// each uncaught error, dialog and breach of a page's policy.
	Requests, Complaints []string

	m        *Machine
	to, from *os.File
	replies  *bufio.Reader
	session  string
	calls    int
}

// Browser starts a browser, which ends with the test.
func (m *Machine) Browser() *Browser {
	m.T.Helper()
	argv := []string{
		Need(m.T, "chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--remote-debugging-pipe", "--user-data-dir=" + m.Home + "/chromium",
	}
	if os.Geteuid() == 0 {
		argv = append(argv, "--no-sandbox")
	}
	b := &Browser{m: m}
	in, to, err := os.Pipe()
	b.check(err)
	from, out, err := os.Pipe()
	b.check(err)
	cmd := m.Command(argv...)
	cmd.ExtraFiles = []*os.File{in, out}
	b.check(cmd.Start())
	in.Close()
	out.Close()
	b.to, b.from, b.replies = to, from, bufio.NewReader(from)
	m.T.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // it leads a session of its own
		_ = cmd.Wait()
		to.Close()
		from.Close()
	})
	tab := b.call("Target.createTarget", `{"url":"about:blank"}`).TargetID
	b.session = b.call("Target.attachToTarget", `{"flatten":true,"targetId":%q}`, tab).SessionID
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.call(domain+".enable", "{}")
	}
	return b
}

func (b *Browser) check(err error) {
	if b.m.T.Helper(); err != nil {
		b.m.T.Fatal("the browser: ", err)
	}
}

// A browserResult has the fields that the calls in use return.
type browserResult struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

// call makes one call of the DevTools protocol, and notes the events before its reply.
func (b *Browser) call(method, params string, args ...any) browserResult {
	b.m.T.Helper()
	b.calls++
	_, err := fmt.Fprintf(b.to, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", b.calls, b.session, method, fmt.Sprintf(params, args...))
	b.check(err)
	b.check(b.from.SetReadDeadline(time.Now().Add(3 * time.Minute)))
	for {
		var message struct {
			ID     int
			Method string
			Params struct{ Request struct{ URL string } }
			Result browserResult
			Error  json.RawMessage
		}
		text, err := b.replies.ReadBytes(0)
		b.check(err)
		b.check(json.Unmarshal(text[:len(text)-1], &message))
		switch message.Method {
		case "Network.requestWillBeSent":
			b.Requests = append(b.Requests, message.Params.Request.URL)
		case "Log.entryAdded", "Runtime.exceptionThrown", "Page.javascriptDialogOpening":
			b.Complaints = append(b.Complaints, string(text))
		}
		if message.ID == b.calls && (message.Error != nil || message.Result.ExceptionDetails != nil) {
			b.m.T.Fatalf("%s: %s", method, text)
		} else if message.ID == b.calls {
			return message.Result
		}
	}
}

// Open loads a file.
func (b *Browser) Open(path string) {
	b.m.T.Helper()
	url := "file://" + b.m.Path(path)
	b.call("Page.navigate", `{"url":%q}`, url)
	Eventually(b.m.T, "the page loads", func() bool { return b.Eval("location.href + document.readyState") == url+"complete" })
}

// Eval returns the value of a JavaScript expression as a string. The page's policy
// does not apply to the expression itself.
func (b *Browser) Eval(expression string) string {
	b.m.T.Helper()
	quoted, err := json.Marshal("String(" + expression + ")")
	b.check(err)
	return b.call("Runtime.evaluate", `{"expression":%s}`, quoted).Result.Value
}

// Type replaces the text of the field that selector names, as from the keyboard.
func (b *Browser) Type(selector, text string) {
	b.m.T.Helper()
	b.Eval("(field => { field.focus(); field.select() })(document.querySelector(" + strconv.Quote(selector) + "))")
	b.call("Input.insertText", `{"text":%q}`, text)
}

// Show sets the window's size, and the colour scheme: light or dark.
func (b *Browser) Show(width, height int, scheme string) {
	b.m.T.Helper()
	b.call("Emulation.setDeviceMetricsOverride", `{"width":%d,"height":%d,"deviceScaleFactor":1,"mobile":false}`, width, height)
	b.call("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":%q}]}`, scheme)
}

// Screenshot writes the window to a PNG file.
func (b *Browser) Screenshot(path string) {
	b.m.T.Helper()
	b.check(os.WriteFile(path, b.call("Page.captureScreenshot", "{}").Data, 0o644))
}
