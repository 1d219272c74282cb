package cl

import (
	"sync"
	"sync/atomic"
)

// A Limit bounds how many goroutines do something at once. A goroutine in a call of the driver
// takes a thread, and Go ends a process that has 10,000 of those; one that waits in Enter takes none.
// Below the bound it costs two atomic additions. The zero value is ready.
type Limit struct {
	inside atomic.Int32 // those that wait included
	once   sync.Once
	turn   chan struct{}
}

// Enter waits until fewer than most others are between Enter and Leave. All must give the same number.
func (l *Limit) Enter(most int32) {
	if l.inside.Add(1) > most {
		<-l.turns()
	}
}

// Leave undoes Enter, and lets in the goroutine that has waited longest.
func (l *Limit) Leave(most int32) {
	if l.inside.Add(-1) >= most {
		l.turns() <- struct{}{}
	}
}

func (l *Limit) turns() chan struct{} {
	l.once.Do(func() { l.turn = make(chan struct{}) })
	return l.turn
}
