// Package layers has only tests. They hold the module's imports to the table of packages in docs/design.md.
package layers
