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

for system in linux/amd64 linux/arm64 darwin/arm64 darwin/amd64 windows/amd64; do
	echo "go build for $system"
	GOOS=${system%/*} GOARCH=${system#*/} go build ./...
done
