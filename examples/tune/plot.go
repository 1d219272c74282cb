package main

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/oclrun/oclrun/ocl/tune"
)

// draw plots each trial's rate, with the rejected ones at zero, and the best so far.
func draw(trials []tune.Trial, device, path string) error {
	points, best := map[string]plotter.XYs{}, plotter.XYs{}
	var record float64
	for i, t := range trials {
		name := t.Candidate.Variant
		if t.Failed != "" {
			name = "rejected"
		}
		record = max(record, t.Result.GFlopsPerSecond)
		points[name] = append(points[name], plotter.XY{X: float64(i + 1), Y: t.Result.GFlopsPerSecond})
		best = append(best, plotter.XY{X: float64(i + 1), Y: record})
	}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "Tuning a matrix product on "+device, "trial", "GFLOP/s"
	p.Legend.Top, p.Legend.Left, p.Y.Max = true, true, 1.3*record
	line, err := plotter.NewLine(best)
	if err != nil {
		return err
	}
	line.StepStyle = plotter.PostStep
	p.Add(line)
	p.Legend.Add("best so far", line)
	if err := plotutil.AddScatters(p, "rejected", points["rejected"], "tiled", points["tiled"], "untiled", points["untiled"]); err != nil {
		return err
	}
	return p.Save(18*vg.Centimeter, 11*vg.Centimeter, path)
}
