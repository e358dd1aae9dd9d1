package isolate

import (
	"context"
	"fmt"
	"io/fs"

	"agentrelay/internal/config"
	"agentrelay/internal/keeper"
)

func (*Spec) startNative(context.Context, *Sandbox) error {
	return fmt.Errorf("%w (it needs Linux)", keeper.ErrUnsupported)
}

// A Spare is of no use without namespaces.
type Spare struct{}

// NewSpare returns nil.
func NewSpare(config.Mode) *Spare { return nil }

func (*Spare) discard() {}

func stampOf(fs.FileInfo) folderStamp { return folderStamp{} }
func keepsStamps(string) bool         { return false }
