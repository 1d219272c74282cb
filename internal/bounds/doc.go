// Package bounds puts a launch's sizes and scalars into the record of a kernel's accesses. It proves the
// launch in bounds or finds a work-item that isn't, and it infers the global size. It is pure.
//
// # Proofs
//
// The solver evaluates the record's expressions for all work-items at once. A value is a linear form over
// variables, each of which has a range: the ids, the loops' counters, and a new one for whatever isn't linear.
// A condition narrows a range if it is about one variable, and otherwise becomes a fact that bounds may use.
// Everything is rounded outwards, so a range that fits its array is a proof.
//
// A form need only be congruent to C's value modulo the size of its type, since that survives +, - and *. It is
// brought into the type's range where it is compared, divided or widened.
//
// # Witnesses
//
// If a range doesn't fit, the search splits the ids and the counters, and drops each part in which the solver
// rules an overrun out. A single point that is left is evaluated exactly, as the device would. The search has a
// budget, after which the verdict is "unknown".
package bounds
