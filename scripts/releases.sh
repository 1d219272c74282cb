# Sourced by the checks that compare this checkout with its releases.
# shellcheck shell=sh disable=SC2034

# The commit of every release. Add to the list; never remove from it.
releases="07f89cde0c151cc59913a8579374224b8184ce71"

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# unpack COMMIT puts a release's files into $tmp/COMMIT.
unpack() {
	if ! git cat-file -e "$1^{commit}"; then
		echo "The release $1 is not in this clone. If it is shallow, run: git fetch --unshallow" >&2
		exit 1
	fi
	mkdir "$tmp/$1"
	git archive -o "$tmp/$1.tar" "$1"
	tar -x -f "$tmp/$1.tar" -C "$tmp/$1"
}
