package linalg

import "gonum.org/v1/gonum/blas"

func (on *deviceLAPACK) Dgeqrf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	k := min(m, n)
	if !on.mayGain(m, n, k) || !hasRoom(work, lwork, n) || len(tau) != k {
		on.own.Dgeqrf(m, n, a, lda, tau, work, lwork)
		return
	}
	on.own.Dgeqrf(m, n, a, lda, tau, work, -1)
	t := newTask(factorCost(workOf(m, n, k)-workOf(k, k, k)/3, 2*k).withPanels(m, n, 1), general(m, n, a, lda))
	t.either(on.backend, func(j *job64) {
		f := j.newQR(j.upload(t.matrices...)[0], borrow[float64](j.job, k), n)
		f.factorize()
		j.store(t.matrices[0], f.a)
		storeAs[float64](j, tau, f.tau)
	}, work, func() { on.own.Dgeqrf(m, n, a, lda, tau, work, lwork) })
}

func (on *deviceLAPACK) Dorgqr(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	if !on.mayGain(m, n, k) || k < 1 || k > n || n > m || !hasRoom(work, lwork, n) || len(tau) != k {
		on.own.Dorgqr(m, n, k, a, lda, tau, work, lwork)
		return
	}
	on.own.Dorgqr(m, n, k, a, lda, tau, work, -1)
	t := newTask(factorCost(workOf(m, n, k)*2/3, k/2).withPanels(m, k, 0.5), general(m, k, a, lda), general(m, n, a, lda))
	t.either(on.backend, func(j *job64) {
		j.store(t.matrices[1], j.newQR(j.upload(t.matrices[0])[0], borrowWith(j.job, tau), n).formQ(n))
	}, work, func() { on.own.Dorgqr(m, n, k, a, lda, tau, work, lwork) })
}

func (on *deviceLAPACK) Dormqr(side blas.Side, trans blas.Transpose, m, n, k int, a []float64, lda int, tau, c []float64, ldc int, work []float64, lwork int) {
	order, other := orderOn(side, m, n)
	hasFlags := isSide(side) && (trans == blas.NoTrans || trans == blas.Trans)
	if !on.mayGain(m, n, 2*k) || !hasFlags || k > order || !hasRoom(work, lwork, other) || len(tau) != k {
		on.own.Dormqr(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork)
		return
	}
	on.own.Dormqr(side, trans, m, n, k, a, lda, tau, c, ldc, work, -1)
	t := newTask(factorCost(workOf(2*order-k, other, k), k/2).withPanels(order, k, 0.5), general(order, k, a, lda), general(m, n, c, ldc))
	t.either(on.backend, func(j *job64) {
		v := j.upload(t.matrices...)
		x, transposed := v[1], trans == blas.Trans
		if side == blas.Right {
			x, transposed = x.transpose(), !transposed
		}
		j.newQR(v[0], borrowWith(j.job, tau), other).multiplyByQ(x, transposed)
		j.store(t.matrices[1], v[1])
	}, work, func() { on.own.Dormqr(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork) })
}

func (on *deviceLAPACK) Dgels(trans blas.Transpose, m, n, nrhs int, a []float64, lda int, b []float64, ldb int, work []float64, lwork int) (ok bool) {
	if !on.mayGain(m, n, n+2*nrhs) || !isTranspose(trans) || m < n || !hasRoom(work, lwork, n+max(n, nrhs)) {
		return on.own.Dgels(trans, m, n, nrhs, a, lda, b, ldb, work, lwork)
	}
	ok = on.own.Dgels(trans, m, n, nrhs, a, lda, b, ldb, work, -1)
	t := newTask(factorCost(workOf(m, n, n+2*nrhs)*2/3, 3*n).withPanels(m, n, 1), general(m, n, a, lda), general(m, nrhs, b, ldb))
	t.either(on.backend, func(j *job64) {
		v := j.upload(t.matrices...)
		f := j.newQR(v[0], borrow[float64](j.job, n), max(n, nrhs))
		f.factorize()
		if trans == blas.NoTrans {
			f.leastSquares(v[1])
		} else {
			f.leastNorm(v[1])
		}
		j.store(t.matrices[0], v[0])
		j.store(t.matrices[1], v[1])
	}, work, func() { ok = on.own.Dgels(trans, m, n, nrhs, a, lda, b, ldb, work, lwork) })
	return ok
}
