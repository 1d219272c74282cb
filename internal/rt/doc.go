// Package rt holds the live objects behind the public packages, whose handle
// types are defined over the ones here and so convert at no cost.
//
// One [Runtime] owns the devices. A [Device] is made of parts, each a package
// with its own state and locks:
//
//	queue     the queues, the order of work on each allocation, and launches
//	memory    accounting, the pool, allocations, and the retry when memory runs out
//	transfer  copies between host and device, staging, and pinned memory
//	built     the one cache of programs and their kernels
//	core      what they all share: a device's facts, and counted holders
//
// This package joins them: a [Mem] is memory with a place in the order, and an
// [Op] is work that uses all the parts.
//
// # Locks
//
// Each field says which lock guards it. A goroutine takes locks only in this order:
//
//  1. A reservation (Reserve) of the allocations of several operations, all at once;
//     then a hold (Op.Hold) on those of one operation, all at once too. Holds on
//     two devices go by the devices' addresses. A hold is a flag and not a mutex,
//     since it may pass to another goroutine. Next comes package exec's windowRoom.
//  2. queue.Order.mu, one for each allocation, by rising id.
//  3. queue.Kernel.mu.
//  4. A gate's mu. Only Set.Binary takes several, in the order of their keys.
//  5. At most one of the shared locks: those of memory.Manager, built.Cache, the
//     pinned and the wrapped ranges, the started events, a lane's lists, and the map of gates.
//
// The shared locks are all the locks that a device has. They guard bookkeeping
// alone: nothing calls the driver under one, let alone waits for it, until the
// device is being freed. The queues have no common lock; their numbers are atomic.
//
// Locks 2 to 4 are held while a launch is queued, since that is what keeps the
// order and the kernel's arguments. The driver may block there: in an enqueue on a
// full queue, in a wait that stands in for an event before OpenCL 1.2, or at a
// gate. That holds up only work on the same buffers, or of kernels of the same name.
//
// A lane's reviewMu and then the outcomes' locks, from later work to earlier, are held while the driver is
// asked how commands have ended. They are never taken under 2 to 5. A cl.Limit is held only around calls
// of the driver, and those never wait for a goroutine.
//
// Four more locks make slow things happen once. They are never taken under 2 to 5:
// Runtime.mu (finding and opening devices), built.Program.mu (making a kernel),
// built.MacroTable.mu (asking the compiler), and that of package program's origin
// (saving a binary), which comes before 4. A kit.State's lock, such as linalg's,
// is held around whole launches, and so comes before all of these.
package rt
