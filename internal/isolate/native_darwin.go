package isolate

import (
	"context"
	"fmt"

	"agentrelay/internal/keeper"
)

func (*Spec) startNative(context.Context, *Sandbox) error {
	return fmt.Errorf("%w (it needs Linux)", keeper.ErrUnsupported)
}
