package built

import (
	"errors"
	"fmt"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/rt/core"
)

// provideQueue gives the device a default queue for as long as p lives, if a kernel may enqueue work. Without
// one that work never runs, and the launch still succeeds. The caller holds p.mu.
func (p *Program[D]) provideQueue(k *sig.Kernel) (err error) {
	dev := p.cache.dev
	switch {
	case p.deviceQueue != 0 || !k.MayEnqueue():
	case hasDeviceQueues(dev):
		if p.deviceQueue, err = dev.Context.DefaultDeviceQueue(dev.ID); err != nil {
			return fmt.Errorf("it may enqueue work, but %s gives it no device queue: %w", dev.Info.Name, err)
		}
	case k.Needs.Queue:
		return fmt.Errorf("it enqueues work, but %s has no device queues; launch that work from the host: %w", dev.Info.Name, errors.ErrUnsupported)
	}
	return nil
}

func hasDeviceQueues(dev *core.Device) bool {
	if !dev.Can(cl.FnCreateCommandQueueWithProperties) {
		return false
	}
	queues, err := dev.ID.Numbers(cl.DeviceMaxOnDeviceQueues)
	return err == nil && queues[0] > 0
}
