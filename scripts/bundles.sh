#!/bin/sh
# Has each release's own command make bundles for the default device, and runs them with this checkout's code.
#
# It leaves the programs in .deps/compat. With a copy of that folder, a machine without Go or git does the same by
#
#	OCLRUN_RELEASES=.deps/compat/releases .deps/compat/compat.test -test.v
set -eu
cd "$(dirname "$0")/.."
. scripts/releases.sh
out=$PWD/.deps/compat

rm -rf "$out"
for release in $releases; do
	unpack "$release"
	go build -C "$tmp/$release" -buildvcs=false -ldflags=-s -o "$out/releases/$release" ./cmd/oclrun
done
go test -c -tags compat -ldflags=-s -o "$out/compat.test" ./internal/compat
OCLRUN_RELEASES=$out/releases "$out/compat.test" -test.v -test.timeout=10m
