package algo

import (
	"strings"

	"github.com/oclrun/oclrun/ocl"
)

// Map runs OpenCL C statements once for each element of the arrays in vars. An array's name stands for its element,
// and i for the index:
//
//	algo.Map("y = a*x + y", algo.Vars{"a": 2.5, "x": x, "y": y})
//
// The kernel goes through the checks, the routes and the caches of ocl.Run, so only the arrays that it assigns to
// come back. With a host array Map waits for the results. On buffers alone it returns at once.
//
// It runs on the device that ocl.On names, or else on that of the buffers, or else on the default one.
func Map(statements string, vars Vars, opts ...ocl.BuildOption) error {
	list, err := variablesOf(vars)
	if err != nil {
		return blame("Map", err)
	}
	n, err := commonLength(list)
	if err != nil {
		return blame("Map", err)
	}
	return blame("Map", onDeviceOf(list, opts, nil, func(c *call) error {
		return c.newUserCode(list, nil, opts, text{statementsName, statements}).runMap(n)
	}))
}

const statementsName = "statements"

// spreadItems is the number of elements that a work-item of a large Map takes on a GPU.
// With one, too few loads are under way to keep the memory busy.
const spreadItems = 4

func (u *userCode) runMap(n int) error {
	wait := onHost(u.vars)
	// The compiler may move loads ahead of stores only if no arrays overlap. Host arrays wait for the link anyway.
	spread := u.spreadFrom > 0 && n >= u.spreadFrom && !wait && !shareMemory(u.vars)
	p, err := u.program("map", spread, func(s *source) (*program, error) { return u.buildMap(s, spread) })
	if err != nil {
		return err
	}
	args := append(u.args(true), u.args(false)...)
	if spread {
		return explainLaunch(p.enqueue("Map", p.tiles(n), append(args, n)...))
	}
	return explainLaunch(p.launch("Map", wait, append(args, ocl.GlobalSize(n), ocl.LocalSize())))
}

func (u *userCode) buildMap(s *source, spread bool) (*program, error) {
	u.elementFunction(s, "void", u.texts[0])
	if err := u.endOfUsersCode(s); err != nil {
		return nil, err
	}
	restrict := ""
	if spread {
		restrict = "restrict"
	}
	s.define("VARIABLES", strings.TrimPrefix(u.kernelParams(true, "", restrict)+u.kernelParams(false, "", ""), ", "))
	s.define("apply(i)", "oclrun_element(i"+u.names(true)+u.names(false)+")")
	s.defineBool("SPREAD", spread)
	s.defineInt("GROUP", u.group)
	s.defineInt("ITEMS", spreadItems)
	s.file("map.cl")
	return s.build(tiling{u.group, u.group * spreadItems}, 0)
}
