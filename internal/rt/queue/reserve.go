package queue

// A Reservation keeps all other work away from some allocations while a series of operations is queued,
// so that the series has one place in their order. Those operations use each allocation's Pass.
type Reservation struct{ uses uses }

// Reserve waits until nobody else has any of the allocations. Until Release, none of the Refs can be closed.
func Reserve(refs ...*Ref) (Reservation, error) {
	var us uses
	for _, r := range refs {
		us.add(use{ref: r, order: r.order})
	}
	if err := us.lockUnheld(); err != nil {
		return Reservation{}, err
	}
	defer us.unlock()
	for _, u := range us {
		u.order.reserved = true
	}
	return Reservation{us}, nil
}

// Release lets other work follow what has been queued.
func (r Reservation) Release() {
	r.uses.lock()
	defer r.uses.unlock()
	for _, u := range r.uses {
		u.order.reserved = false
		u.order.unheld.Broadcast()
	}
}

// Pass returns a reference that a reservation doesn't hold up.
func (o *Order) Pass() Ref { return Ref{order: o, passes: true} }
