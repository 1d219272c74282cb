// Package plan decides everything about a launch before any of it happens. A
// kernel's signature, Go values and a device's description become a [Plan], in
// five stages:
//
//	binding   which Go value serves which parameter    bind.go, array.go, image.go, value.go
//	sharing   which arrays are the same memory         sharing.go
//	geometry  the global size, and the local size      global.go, local.go
//	bounds    which elements the launch may access     bounds.go
//	routes    how each array travels                   route.go
//
// Planning is pure. It calls no driver, and neither reads nor writes an array's
// elements; what only a live device knows it asks of [Memory]. Package exec
// carries a plan out.
//
// A Plan can be made again and again, and then allocates nothing.
package plan
