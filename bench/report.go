package main

import (
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
)

// report writes a Markdown table, a row at a time, and gathers the plot's curves.
type report struct {
	w      io.Writer
	names  []string
	curves map[string]plotter.XYs
}

func (r *report) header(device string, rounds int) {
	fmt.Fprintf(r.w, "%s; medians of %d rounds\n\n| work | oclrun | against | its time | oclrun's speed (range) |\n|---|--:|---|--:|--:|\n", device, rounds)
}

func duration(seconds float64) string {
	switch {
	case seconds < 0.9995e-6:
		return fmt.Sprintf("%.3g ns", seconds*1e9)
	case seconds < 0.9995e-3:
		return fmt.Sprintf("%.3g µs", seconds*1e6)
	case seconds < 0.9995:
		return fmt.Sprintf("%.3g ms", seconds*1e3)
	}
	return fmt.Sprintf("%.3g s", seconds)
}

// compare writes a row for each of the others, with the ratio taken round by round.
func (r *report) compare(work string, t times, ours string, others ...string) {
	for _, other := range others {
		if t[other] == nil {
			fmt.Fprintf(r.w, "| %s | %s | %s | absent | |\n", work, duration(median(t[ours])), other)
			continue
		}
		ratios := t.speeds(ours, other)
		fmt.Fprintf(r.w, "| %s | %s | %s | %s | %.2f× (%.2f–%.2f) |\n", work, duration(median(t[ours])), other,
			duration(median(t[other])), median(ratios), slices.Min(ratios), slices.Max(ratios))
	}
}

// absent writes a row for work that can't be run here.
func (r *report) absent(work, other string) {
	fmt.Fprintf(r.w, "| %s | absent | %s | | |\n", work, other)
}

func (r *report) point(name string, x, y float64) {
	if r.curves[name] == nil {
		r.names = append(r.names, name)
	}
	r.curves[name] = append(r.curves[name], plotter.XY{X: x, Y: y})
}

func (r *report) plot(path, device string) error {
	if len(r.names) == 0 {
		return nil
	}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "c = a*b, host to host, on "+device, "elements", "GB/s"
	p.X.Scale, p.Legend.Top, p.Legend.Left, p.Y.Min = plot.LogScale{}, true, true, 0
	var ticks plot.ConstantTicks
	for _, point := range r.curves[r.names[0]] {
		ticks = append(ticks, plot.Tick{Value: point.X, Label: count(int(point.X))})
	}
	p.X.Tick.Marker = ticks
	for _, name := range r.names {
		line, marks, err := plotter.NewLinePoints(r.curves[name])
		if err != nil {
			return err
		}
		i := slices.Index(r.names, name)
		line.Color, marks.Color, marks.Shape = plotutil.Color(i), plotutil.Color(i), plotutil.Shape(i)
		p.Add(line, marks)
		p.Legend.Add(name, line, marks)
	}
	return p.Save(18*vg.Centimeter, 11*vg.Centimeter, path)
}

func count(n int) string {
	if n >= 1<<20 {
		return fmt.Sprint(n>>20, " Mi")
	}
	return fmt.Sprint(n>>10, " Ki")
}

// mean writes a row for a geometric mean of speeds.
func (r *report) mean(ours, other string, speed float64) {
	fmt.Fprintf(r.w, "| %s, geometric mean | | %s | | %.2f× |\n", ours, other, speed)
}
