#!/bin/sh
# Runs every test. `make test` installs what they need first.
#
# It builds each package's tests once, and then runs the jobs of job.sh several at a time.
set -eu
cd "$(dirname "$0")/.."

# tested prints the folders of those packages that have tests.
tested() {
	go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' "$@" >bin/packages
	sed "s|^$(go list -m)|.|" bin/packages
}

# on SETTING PACKAGE... prints a job for each package.
on() {
	setting=$1
	shift
	packages=$(tested "$@")
	for package in $packages; do
		echo "$setting $package"
	done
}

on_driver() {
	on "$1" ./ocl/... ./cmd/oclrun ./examples/... ./internal/cl/... ./internal/cltest/... ./internal/kit ./internal/rt \
		./internal/trace ./internal/bounds/oracle ./internal/clc/instrument
}

left_out() { echo "LEFT OUT, for want of micromamba, mamba or conda: $*" >&2; }

# The long jobs come first, so that no core waits for one at the end.
list_jobs() {
	echo race
	on default ./...
	echo examples
	echo bench
	echo outside
	on oclgrind ./ocl ./ocl/algo ./ocl/buffers ./ocl/device ./ocl/launch ./ocl/linalg ./ocl/program ./internal/kit ./internal/rt \
		./internal/trace ./internal/clc/instrument ./examples/blur
	if [ -d .deps/pocl7 ]; then
		on_driver pocl7
	else
		left_out "PoCL 7"
	fi
	if [ -d .deps/intel ]; then
		on checked ./ocl ./ocl/algo ./ocl/buffers ./ocl/cluster ./ocl/launch ./ocl/linalg ./ocl/program ./ocl/tune ./examples/...
		on_driver intel
		on_driver strict
	else
		left_out "Intel's runtime, and the strict layer and OCL_CHECK=all over it"
	fi
}

mkdir -p bin
rm -rf bin/tests bin/logs
all=$(tested ./...)
# Go's compiler and linker are faster with fewer garbage collections.
# shellcheck disable=SC2086 # one word a package
GOGC=400 go test -c -ldflags='-s -w' -o bin/tests/ $all
GOGC=400 go build -ldflags='-s -w' -o bin/ ./examples/...

# A test often waits for its driver or for a child process, so one more job runs than there are cores.
list_jobs >bin/jobs
if ! xargs -L 1 -P $(($(nproc) + 1)) sh scripts/job.sh <bin/jobs; then
	echo "Some jobs have failed. Each has a line above that begins with FAIL." >&2
	exit 1
fi

if [ -x .deps/pocl/bin/pocld ]; then
	sh scripts/job.sh spirv
	sh scripts/job.sh remote
else
	left_out "SPIR-V and PoCL-Remote"
fi
