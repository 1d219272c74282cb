// Montecarlo prices a call option from random paths, and checks that against Black and Scholes's formula.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/algo"
	"github.com/oclrun/oclrun/ocl/buffers"
)

// The option ends in a year.
const spot, strike, rate, volatility = 100.0, 105.0, 0.03, 0.2

func main() {
	n := flag.Int("n", 1<<22, "the number of paths")
	flag.Parse()
	price, standardError, err := simulate(*n)
	if err != nil {
		log.Fatal(err)
	}
	d := (math.Log(spot/strike) + rate + volatility*volatility/2) / volatility
	exact := spot*distuv.UnitNormal.CDF(d) - strike*math.Exp(-rate)*distuv.UnitNormal.CDF(d-volatility)
	if !(math.Abs(price-exact) < 4*standardError) {
		log.Fatalf("the price is %.4f ± %.4f, not %.4f", price, standardError, exact)
	}
	fmt.Printf("ok: %.4f ± %.4f, where the formula gives %.4f\n", price, standardError, exact)
}

func simulate(n int) (price, standardError float64, err error) {
	dev, err := ocl.Default()
	if err != nil {
		return 0, 0, err
	}
	fmt.Println("device:", dev.Info().Name)
	x, err := buffers.New[float32](dev, n)
	if err != nil {
		return 0, 0, err
	}
	defer x.Close()

	const seed = 1
	err1 := algo.Normal(x, seed)
	err2 := algo.Map("x = exp(-r) * fmax(spot * exp(r - v*v/2 + v*x) - strike, 0)",
		algo.Vars{"x": x, "spot": spot, "strike": strike, "r": rate, "v": volatility})
	price, err3 := algo.Mean(x)
	variance, err4 := algo.Variance(x)
	return price, math.Sqrt(variance / float64(n)), errors.Join(err1, err2, err3, err4)
}
