#!/bin/sh
# Unpacks the real kernels that the parser's tests read into .deps/corpus. Nothing is installed.
set -eu

corpus=$(cd "$(dirname "$0")/.." && pwd)/.deps/corpus

# unpack PACKAGE FOLDER NAME keeps one folder of a Debian package as $corpus/NAME.
unpack() {
	[ -d "$corpus/$3" ] && return
	echo "Downloading Debian's $1 package and unpacking its kernels into $corpus/$3 (it is not installed)."
	if ! command -v apt-get >/dev/null || ! command -v dpkg >/dev/null; then
		echo "That needs apt-get and dpkg. Copy the package's $2 there yourself, or run go test -short." >&2
		exit 1
	fi
	mkdir -p "$corpus"
	tmp=$(mktemp -d "$corpus/tmp.XXXXXX")
	trap 'rm -rf "$tmp"' EXIT
	if ! (cd "$tmp" && apt-get -qq download "$1"); then
		echo "Could not download $1. Run apt-get update as root, then try again." >&2
		exit 1
	fi
	dpkg -x "$tmp"/*.deb "$tmp/root"
	# The rename comes last, so that an interrupted run leaves no half-filled folder.
	mv "$tmp/root/$2" "$corpus/$3"
	rm -rf "$tmp"
}

unpack darktable usr/share/darktable/kernels darktable
unpack hashcat-data usr/share/hashcat/OpenCL hashcat
