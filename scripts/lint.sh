#!/bin/sh
# Checks formatting, lints, and compiles for every system.
set -eu
cd "$(dirname "$0")/.."
version=2.12.2
linter=.deps/golangci-lint-$version/bin/golangci-lint

unformatted=$(git ls-files -z '*.go' | xargs -0 gofmt -l)
[ -z "$unformatted" ] || { echo "gofmt would change: $unformatted" >&2; exit 1; }

if [ ! -x $linter ] && ! sh scripts/conda.sh golangci-lint-$version; then
	echo "Building golangci-lint $version from source instead, which takes minutes"
	GOBIN=$PWD/$(dirname $linter) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version
fi
$linter run ./...
go mod tidy -diff

go build ./...

# build compiles packages for a system, without the optimizer and debug data, which take most of the time.
build() {
	system=$1
	shift
	echo "go build for $system"
	GOOS=${system%/*} GOARCH=${system#*/} go build -gcflags='all=-N -l -dwarf=false' "$@"
}
# These reach all the code that differs from system to system, and internal/cl has all that differs by processor.
build darwin/arm64 ./ocl ./cmd/oclrun/internal/doctor
build windows/amd64 ./ocl ./cmd/oclrun/internal/doctor
build linux/arm64 ./internal/cl
build darwin/amd64 ./internal/cl
