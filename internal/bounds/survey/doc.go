// Package survey has only tests. They measure, on folders of real kernels, how many pointers the analysis can
// bound and how many kernels need no global size. Darktable's are always measured, and others on request:
//
//	go test ./internal/bounds/survey -v -run Folders -folders DIR,DIR -defines 'A B=2 lud.cl:C=3' -misses
package survey
