// Package oracle tests the analysis of bounds, from the source text to the verdict, on random kernels. It has
// only tests.
//
// A kernel is a tree in which each node has its text in OpenCL C, and a Go function that runs it with C's
// conversions. The front end reads the text. The functions run every work-item and record every access, and share
// no code with the analysis. Each claim of package bounds is then held against that trace, and a sample of the
// traces against a real device. Checked mode's findings are held against the traces, and against Oclgrind's.
//
// A kernel and its launches depend only on its seed:
//
//	go test ./internal/bounds/oracle -v -launches 200000   # a long run, with its counts
//	go test ./internal/bounds/oracle -seed 123 -launches 1 # one kernel
//	go test ./internal/bounds/oracle -v -run Findings -checked 300
//	go test ./internal/bounds/oracle -v -run Route -routed 300
package oracle
