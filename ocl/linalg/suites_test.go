package linalg

import (
	"testing"

	"gonum.org/v1/gonum/blas/testblas"
	"gonum.org/v1/gonum/lapack/testlapack"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

// gonum's own suites, with every call given to the device. They check the results with gonum's own BLAS.
func TestGonumsSuites(t *testing.T) {
	ot.NotOnOclgrind(t, "too slow")
	r := usualRig(t)
	for _, suite := range []struct {
		name string
		run  func(*testing.T)
		long bool
		// onHost says that the routine is replaced by other code for the host.
		onHost bool
		// turnsDown says that some cases are singular or hold NaNs, so that gonum does them in the end.
		turnsDown bool
	}{
		{name: "Dgemm", run: func(t *testing.T) { testblas.TestDgemm(t, r.blas) }},
		{name: "Dsymm", run: func(t *testing.T) { testblas.DsymmTest(t, r.blas) }},
		{name: "Dsyrk", run: func(t *testing.T) { testblas.DsyrkTest(t, r.blas) }},
		{name: "Dsyr2k", run: func(t *testing.T) { testblas.Dsyr2kTest(t, r.blas) }},
		{name: "Dtrmm", run: func(t *testing.T) { testblas.DtrmmTest(t, r.blas) }},
		{name: "Dtrsm", run: func(t *testing.T) { testblas.DtrsmTest(t, r.blas) }},
		{name: "Dgetrf", run: func(t *testing.T) { testlapack.DgetrfTest(t, r.lapack) }, long: true},
		{name: "Dgetrs", run: func(t *testing.T) { testlapack.DgetrsTest(t, r.lapack) }, long: true},
		{name: "Dgetri", run: func(t *testing.T) { testlapack.DgetriTest(t, r.lapack) }},
		{name: "Dpotrf", run: func(t *testing.T) { testlapack.DpotrfTest(t, r.lapack) }, long: true, turnsDown: true},
		{name: "Dpotrs", run: func(t *testing.T) { testlapack.DpotrsTest(t, r.lapack) }},
		{name: "Dpotri", run: func(t *testing.T) { testlapack.DpotriTest(t, r.lapack) }},
		{name: "Dtrtri", run: func(t *testing.T) { testlapack.DtrtriTest(t, r.lapack) }},
		{name: "Dgeqrf", run: func(t *testing.T) { testlapack.DgeqrfTest(t, r.lapack) }, long: true},
		{name: "Dorgqr", run: func(t *testing.T) { testlapack.DorgqrTest(t, r.lapack) }},
		{name: "Dormqr", run: func(t *testing.T) { testlapack.DormqrTest(t, r.lapack) }, long: true},
		{name: "Dgels", run: func(t *testing.T) { testlapack.DgelsTest(t, r.lapack) }, long: true},
		{name: "Dgecon", run: func(t *testing.T) { testlapack.DgeconTest(t, r.lapack) }, onHost: true},
		{name: "Dpocon", run: func(t *testing.T) { testlapack.DpoconTest(t, r.lapack) }, onHost: true},
		{name: "Dtrcon", run: func(t *testing.T) { testlapack.DtrconTest(t, r.lapack) }, onHost: true},
	} {
		t.Run(suite.name, func(t *testing.T) {
			if suite.long {
				ot.NotInShort(t, "its matrices are large")
			}
			done := r.done.Load()
			if suite.onHost || suite.turnsDown {
				suite.run(t)
			} else {
				r.byDevice(t, func() { suite.run(t) })
			}
			if done = r.done.Load() - done; done == 0 && !suite.onHost {
				t.Error("the device did no call")
			}
			t.Logf("the device did %d calls", done)
		})
	}
}
