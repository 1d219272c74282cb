package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/call"
	"github.com/oclrun/oclrun/internal/atomicfile"
	"github.com/oclrun/oclrun/ocl/tune"
)

func (b *benchJob) print(out io.Writer, rows []row) error {
	switch {
	case *b.asJSON:
		return printJSON(out, rows)
	case b.benchstat:
		printBenchstat(out, rows)
	default:
		if err := printTable(out, rows); err != nil {
			return err
		}
	}
	for _, r := range rows {
		if r.Failed != "" {
			fmt.Fprintf(out, "%s failed (%s): %s\n", r.Name, r.Failed, strings.ReplaceAll(r.Error, "\n", "\n    "))
		}
		for _, note := range r.Notes {
			fmt.Fprintf(out, "note on %s: %s\n", r.Name, note)
		}
	}
	return nil
}

func printTable(out io.Writer, rows []row) error {
	var devices []string
	for _, r := range rows {
		if r.Failed == "" && !slices.Contains(devices, r.Device) {
			devices = append(devices, r.Device)
			fmt.Fprintf(out, "%s copies %.4g GB/s\n", r.Device, r.CopyRate)
		}
	}
	if devices == nil {
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "candidate\tglobal\tkernel\tupload\tdownload\tGB/s\tof a copy")
	for _, r := range rows {
		if r.Failed != "" {
			continue
		}
		m, rate, share := r.Measurements[0], "unknown", ""
		if r.Bytes > 0 {
			rate, share = fmt.Sprintf("%.4g", m.GBPerSecond), fmt.Sprintf("%.0f%%", 100*m.GBPerSecond/r.CopyRate)
		}
		if r.Best {
			share += "  best"
		}
		if r.SameAs != "" {
			share += "  the same as " + r.SameAs
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", r.Name, sizeText(r.Global), timing(m.Kernel), timing(m.Upload), timing(m.Download), rate, share)
	}
	return table.Flush()
}

// timing spells a median with three digits, and half the range of the middle half.
func timing(t tune.Timing) string {
	if t.Median == 0 {
		return "0"
	}
	unit := time.Duration(1)
	for t.Median/unit >= 1000 {
		unit *= 10
	}
	return fmt.Sprintf("%v ±%.0f%%", t.Median.Round(unit), 50*float64(t.Spread)/float64(t.Median))
}

// printBenchstat gives the kernel's time as ns/op.
func printBenchstat(out io.Writer, rows []row) {
	device := ""
	for _, r := range rows {
		if r.Failed == "" && r.Device != device {
			device = r.Device
			fmt.Fprintln(out, "cpu:", device)
		}
		if r.SameAs != "" {
			fmt.Fprintf(out, "%s is the same as %s\n", r.Name, r.SameAs)
			continue
		}
		name := strings.Join(strings.Fields(strings.Join(r.words, "/")), "_")
		for _, m := range r.Measurements {
			fmt.Fprintf(out, "BenchmarkKernel/%s %d %d ns/op %d upload-ns/op %d download-ns/op", name, m.Runs, m.Kernel.Median, m.Upload.Median, m.Download.Median)
			if r.Bytes > 0 {
				fmt.Fprintf(out, " %.4g GB/s", m.GBPerSecond)
			}
			fmt.Fprintln(out)
		}
	}
}

func plotFormat(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func (b *benchJob) checkPlot(s *space) error {
	switch {
	case b.plot == "":
		return nil
	case s.swept == nil:
		return usagef("-plot needs a number with a list of values, as in n=256,512,1024")
	case !slices.Contains([]string{"png", "svg", "pdf"}, plotFormat(b.plot)):
		return usagef("-plot needs a name that ends in .png, .svg or .pdf")
	}
	_, noFolder := os.Stat(filepath.Dir(b.plot))
	return cmp.Or(noFolder, b.checkOutput(b.plot), checkNotInput(b.plot, slices.Collect(maps.Values(b.Want))))
}

// draw plots a line for each candidate, of its kernel's time over the swept number.
func (b *benchJob) draw(s *space, rows []row) error {
	if b.plot == "" {
		return nil
	}
	var names []string
	lines := map[string]plotter.XYs{}
	for _, r := range rows {
		x, err := call.ParseNumber(r.Values[s.swept[0]])
		if err != nil || r.Failed != "" {
			continue
		}
		name := strings.Join(slices.DeleteFunc(slices.Clone(r.words), func(word string) bool {
			number, _, hasValue := strings.Cut(word, "=")
			return hasValue && slices.Contains(s.swept, number)
		}), " ")
		if lines[name] == nil {
			names = append(names, name)
		}
		lines[name] = append(lines[name], plotter.XY{X: x, Y: 1000 * r.Measurements[0].Kernel.Median.Seconds()})
	}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = filepath.Base(b.File), s.swept[0], "kernel time (ms)"
	p.Legend.Top, p.Legend.Left, p.Y.Min = true, true, 0
	var namedLines []any
	for _, name := range names {
		slices.SortStableFunc(lines[name], func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
		namedLines = append(namedLines, name, lines[name])
	}
	if err := plotutil.AddLinePoints(p, namedLines...); err != nil {
		return err
	}
	picture, err := p.WriterTo(18*vg.Centimeter, 11*vg.Centimeter, plotFormat(b.plot))
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if _, err := picture.WriteTo(&file); err != nil {
		return err
	}
	return atomicfile.Write(b.plot, file.Bytes())
}
