package daemon

import "context"

func watch(ctx context.Context, _ []string) (changed func() bool) { return poll(ctx) }
