// Gp fits a Gaussian process with plain gonum, without linalg.Use and with it, and prints both times.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/linalg"
)

const noise, lengthScale = 0.1, 0.2

func truth(x float64) float64 { return math.Sin(6 * x) }

// covariance returns that of the function's values at xs with those at ys.
func covariance(xs, ys []float64) *mat.Dense {
	k := mat.NewDense(len(xs), len(ys), nil)
	k.Apply(func(i, j int, _ float64) float64 {
		d := (xs[i] - ys[j]) / lengthScale
		return math.Exp(-d * d / 2)
	}, k)
	return k
}

// fit returns the posterior's mean and covariance at some points. It knows of no device.
func fit(observed mat.Symmetric, between, prior *mat.Dense, y mat.Vector) (mean mat.VecDense, spread mat.Dense) {
	var chol mat.Cholesky
	var weights mat.Dense
	if !chol.Factorize(observed) {
		log.Fatal("the covariance isn't positive definite")
	}
	if err := chol.SolveTo(&weights, between); err != nil {
		log.Fatal(err)
	}
	mean.MulVec(weights.T(), y)
	spread.Mul(between.T(), &weights)
	spread.Sub(prior, &spread)
	return mean, spread
}

func main() {
	n := flag.Int("n", 1500, "observations, and points to predict")
	if flag.Parse(); *n < 200 {
		log.Fatal("it takes at least 200 observations")
	}
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("device:", dev.Info().Name)

	r, xs, y := rand.New(rand.NewPCG(1, 2)), make([]float64, *n), mat.NewVecDense(*n, nil)
	for i := range xs {
		xs[i] = r.Float64()
		y.SetVec(i, truth(xs[i])+noise*r.NormFloat64())
	}
	points := floats.Span(make([]float64, *n), 0, 1)
	observed := mat.NewSymDense(*n, covariance(xs, xs).RawMatrix().Data)
	for i := range xs {
		observed.SetSym(i, i, 1+noise*noise)
	}
	between, prior := covariance(xs, points), covariance(points, points)
	timed := func(what string) (mat.VecDense, mat.Dense) {
		start := time.Now()
		mean, spread := fit(observed, between, prior, y)
		fmt.Printf("%-40s%v\n", what, time.Since(start).Round(time.Millisecond))
		return mean, spread
	}

	wantMean, wantSpread := timed("gonum alone:")
	defer linalg.Use(dev)()
	timed("with Use, while it builds its kernels:")
	mean, spread := timed("with Use:")

	if !mat.EqualApprox(&mean, &wantMean, 1e-9) || !mat.EqualApprox(&spread, &wantSpread, 1e-9) {
		log.Panic("the two fits differ")
	}
	for i, x := range points {
		if math.Abs(mean.AtVec(i)-truth(x)) > 5*math.Sqrt(spread.At(i, i)) {
			log.Panicf("at %g the fit is %g, but the truth is %g", x, mean.AtVec(i), truth(x))
		}
	}
	fmt.Println("ok: both fits agree, and lie within 5 standard deviations of the truth")
}
