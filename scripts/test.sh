#!/bin/sh
# Runs every test. `make test` installs what they need first.
set -eu
cd "$(dirname "$0")/.."
step() { printf '\n== %s\n' "$*"; }

step "tests on the default device"
go test -timeout 40m ./...

step "race detector"
CGO_ENABLED=1 go test -race -timeout 30m -run 'Goroutines|Start|Closing|Buffers|Concurrent|Random(Views|Splits)|Fail' ./ocl ./ocl/device ./ocl/cluster

step "tests under Oclgrind"
go test -short -timeout 40m -exec "sh '$PWD/scripts/oclgrind.sh'" ./ocl ./ocl/device ./ocl/linalg ./examples/blur

step "examples, also under Oclgrind"
go build -o bin/ ./examples/...
for example in vecmul matmul nbody jacobi precompiled; do
	bin/$example
done
for example in vecmul "matmul -m 37 -k 20 -n 51" "nbody -n 32 -steps 20" "jacobi -n 8" precompiled; do
	# shellcheck disable=SC2086 # the example's flags
	sh scripts/oclgrind.sh bin/$example
done

step "a module outside the checkout"
sh scripts/outside.sh
