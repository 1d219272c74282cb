#!/bin/sh
# Fails if the public API has a change that breaks a program written for a release.
set -eu
cd "$(dirname "$0")/.."
. scripts/releases.sh
version=v0.0.0-20261211212107-2c960c75c82f
apidiff=$PWD/.deps/bin/apidiff

if ! go version -m "$apidiff" 2>/dev/null | grep -q "$version"; then
	echo "Installing apidiff $version into .deps/bin"
	GOBIN=$PWD/.deps/bin go install golang.org/x/exp/cmd/apidiff@$version
fi
go build -o "$tmp/apistub" ./scripts/apistub

# describe MODULE NAME writes the API of the module in that folder to $tmp/NAME.api.
describe() {
	stub=$tmp/$2.stub
	mkdir "$stub"
	cp "$1/go.mod" "$1/go.sum" "$stub"
	(cd "$1" && "$tmp/apistub") >"$stub/api.go"
	(cd "$stub" && "$apidiff" -w "$tmp/$2.api" .)
}

describe . checkout
for release in $releases; do
	unpack "$release"
	describe "$tmp/$release" "$release"
	# apidiff exits with 0 whatever it finds.
	breaks=$("$apidiff" -incompatible "$tmp/$release.api" "$tmp/checkout.api")
	if [ -n "$breaks" ]; then
		printf 'The API breaks that of release %s (Ocl_device_Info stands for Info in ocl/device):\n%s\n' "$release" "$breaks" >&2
		exit 1
	fi
	echo "The API keeps that of release $release."
done
