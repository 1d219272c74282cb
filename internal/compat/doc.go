// Package compat has only tests, of what earlier releases make. They need the build tag compat and the
// releases' commands, so scripts/bundles.sh runs them.
package compat
