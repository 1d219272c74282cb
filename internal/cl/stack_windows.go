package cl

// ThreadStack returns 0, for a size that isn't known: on Windows each executable's header sets its own.
func ThreadStack() int { return 0 }
