package layers

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// layers is the table of packages, from the top. Each name covers the packages under it too, and the longest
// name that fits decides. A package that no name covers may be imported from any layer, but what it
// imports counts for its importers.
var layers = [][]string{
	programs,
	{"ocl/algo", "ocl/linalg", "ocl/tune", "ocl/cluster"},
	{"ocl"},
	{"internal/exec", "internal/kit"},
	{"internal/plan"},
	{"internal/bounds"},
	{"internal/rt"},
	{"internal/driver"},
	{"internal/clc"},
	{"internal/cl"},
}

var (
	programs    = []string{"cmd", "examples", "bench", "scripts"}
	testHelpers = []string{"internal/ocltest", "internal/cltest"}
	// pure packages compute values, and are tested without a driver.
	pure = []string{"internal/plan", "internal/bounds", "internal/driver", "internal/clc"}
	live = []string{"internal/rt", "internal/cl"}
	// foreignCalls are the ways to call code that isn't Go.
	foreignCalls = []string{"github.com/ebitengine/purego", "C"}
)

// A graph gives the imports of every package that the module links, without those of tests.
// The module's own packages are named from its root.
type graph struct {
	own     []string
	imports map[string][]string
}

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") })
}

// layerOf returns an index of layers.
func layerOf(pkg string) (layer int, ok bool) {
	longest := 0
	for i, roots := range layers {
		for _, root := range roots {
			if under(pkg, root) && len(root) > longest {
				layer, longest = i, len(root)
			}
		}
	}
	return layer, longest > 0
}

// faults describes each broken rule.
func (g graph) faults() (faults []string) {
	for _, pkg := range g.own {
		for _, imported := range g.imports[pkg] {
			if why := g.whyNotImport(pkg, imported); why != "" {
				faults = append(faults, fmt.Sprintf("%s > %s: %s", pkg, imported, why))
			}
		}
		routes := g.routes(pkg)
		for _, reached := range slices.Sorted(maps.Keys(routes)) {
			if why := g.whyNotReach(pkg, reached); why != "" {
				faults = append(faults, routes[reached]+": "+why)
			}
		}
	}
	return faults
}

// routes returns a shortest chain of imports to each package that start links.
func (g graph) routes(start string) map[string]string {
	routes := map[string]string{start: start}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		pkg := queue[0]
		for _, imported := range g.imports[pkg] {
			if routes[imported] == "" {
				routes[imported] = routes[pkg] + " > " + imported
				queue = append(queue, imported)
			}
		}
	}
	return routes
}

func (g graph) isPublic(pkg string) bool {
	return slices.Contains(g.own, pkg) && !under(pkg, "internal")
}

// whyNotImport returns the rule that forbids a direct import, or "".
func (g graph) whyNotImport(pkg, imported string) string {
	if under(imported, foreignCalls...) && pkg != "internal/cl" {
		return "only internal/cl calls foreign code"
	}
	if under(pkg, testHelpers...) {
		return ""
	}
	if under(imported, testHelpers...) {
		return "only tests import a test helper"
	}
	if under(pkg, "internal") && g.isPublic(imported) {
		return "an internal package imports no public one"
	}
	return ""
}

// whyNotReach returns the rule that forbids an import by any route, or "".
func (g graph) whyNotReach(pkg, reached string) string {
	if under(pkg, pure...) && under(reached, live...) {
		return "a pure package reaches no driver"
	}
	if under(pkg, "ocl") && reached == "net/http" {
		return "the library links no HTTP stack into its users' programs"
	}
	from, fromOK := layerOf(pkg)
	to, toOK := layerOf(reached)
	if fromOK && toOK && to < from && slices.Contains(g.own, reached) {
		return "imports point down the table"
	}
	return ""
}
