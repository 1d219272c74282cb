#!/bin/sh
# Uses oclrun from another module, as the README shows: with OpenCL, and without.
set -eu
clone=$(cd "$(dirname "$0")/.." && pwd)
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
cd "$dir"
cp "$clone/examples/vecmul/main.go" .
go mod init example.com/user
go mod edit -replace "github.com/oclrun/oclrun=$clone"
go mod tidy
CGO_ENABLED=0 go build -o user .
./user
OCL_LIBRARY=libNoOpenCL.so ./user 2>&1 | grep 'no OpenCL device'
