package shim

import (
	"os"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

// An Answer is what came of asking the owner. It goes back to the daemon as the
// one word of a second request.
type Answer string

// The answers.
const (
	Yes        Answer = "yes"
	No         Answer = "no"
	Silence    Answer = "silence"
	NoTerminal Answer = "no-terminal"
)

// AnswerTime is how long the owner has to answer.
const AnswerTime = 30 * time.Second

// askOwner puts a question on the controlling terminal.
func askOwner(question string) Answer {
	fd, err := syscall.Open("/dev/tty", syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		return NoTerminal
	}
	// A background job that reads is stopped. A terminal in raw mode belongs to a
	// full-screen program, such as an agent, and its keys are not for us.
	var foreground int32
	mode, _ := terminalMode(fd)
	if !ioctl(fd, syscall.TIOCGPGRP, unsafe.Pointer(&foreground)) || int(foreground) != syscall.Getpgrp() || mode.Lflag&syscall.ICANON == 0 {
		return NoTerminal
	}
	terminal := os.NewFile(uintptr(fd), "/dev/tty")
	_, _ = terminal.WriteString(question + " [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line := make([]byte, 256)
		n, _ := terminal.Read(line) // nothing read is no
		typed <- strings.ToLower(strings.TrimSpace(string(line[:n])))
	}()
	select {
	case word := <-typed:
		if word == "y" || word == "yes" {
			return Yes
		}
		return No
	case <-time.After(AnswerTime):
		_, _ = terminal.WriteString("\n")
		return Silence
	}
}

func terminalMode(fd int) (mode syscall.Termios, isTerminal bool) {
	isTerminal = ioctl(fd, getTermios, unsafe.Pointer(&mode))
	return mode, isTerminal
}

// ioctl spares the shim x/term, which links fmt and reflect.
func ioctl(fd int, request uintptr, arg unsafe.Pointer) bool {
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(fd), request, uintptr(arg))
	return errno == 0
}
