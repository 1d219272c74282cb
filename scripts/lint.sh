#!/bin/sh
# Checks formatting, lints, and compiles for every system.
set -eu
cd "$(dirname "$0")/.."
version=2.15.0

unformatted=$(git ls-files -z '*.go' | xargs -0 gofmt -l)
[ -z "$unformatted" ] || { echo "gofmt would change: $unformatted" >&2; exit 1; }

if ! .deps/bin/golangci-lint version 2>/dev/null | grep -q "$version"; then
	echo "Installing golangci-lint $version into .deps/bin"
	GOBIN=$PWD/.deps/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version
fi
.deps/bin/golangci-lint run ./...
go mod tidy -diff

go build ./...

# build compiles packages for a system, without the optimizer, which takes most of the time.
build() {
	system=$1
	shift
	echo "go build for $system"
	GOOS=${system%/*} GOARCH=${system#*/} go build -gcflags='all=-N -l' "$@"
}
# These reach all the code that differs from system to system, and internal/cl has all that differs by processor.
build darwin/arm64 ./ocl ./cmd/oclrun/internal/doctor
build windows/amd64 ./ocl ./cmd/oclrun/internal/doctor
build linux/arm64 ./internal/cl
build darwin/amd64 ./internal/cl
