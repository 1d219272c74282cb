package main

import (
	"flag"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/oclrun/oclrun/ocl/device"
)

var devicesCommand = &command{
	name:    "devices",
	summary: "list platforms and devices, with their limits and identities",
	details: "Devices lists every device under its platform, and marks the one that programs get by default.\n" +
		"It fails if there is none.",
	examples: "oclrun devices\noclrun devices -device gpu -json\nOCL_DEVICE=cpu oclrun devices",
	setup: func(set *flag.FlagSet) action {
		asJSON := jsonFlag(set)
		selector := set.String("device", "", "list only what `SELECTOR` matches: gpu, cpu, an index or part of a name")
		extensions := set.Bool("extensions", false, "list each device's extensions too")
		return func(out io.Writer, _ []string) error {
			list, err := listDevices(*selector)
			if err != nil {
				return fmt.Errorf("%w\n'oclrun doctor' looks for the cause", err)
			}
			if *asJSON {
				return printJSON(out, list)
			}
			printDevices(out, list, *extensions)
			return nil
		}
	},
}

type listedDevice struct {
	device.Info
	ID      string `json:"id"`
	Default bool   `json:"default"`
}

func listDevices(selector string) ([]listedDevice, error) {
	infos, err := device.List(selector)
	if err != nil {
		return nil, err
	}
	chosen := -1
	if dev, err := device.Default(); err != nil {
		// The list is what someone with a wrong OCL_DEVICE needs most.
		report(fmt.Errorf("there is no default device: %w", err))
	} else {
		chosen = dev.Info().Index
	}
	list := make([]listedDevice, len(infos))
	for i, info := range infos {
		list[i] = listedDevice{info, info.FileName(), info.Index == chosen}
	}
	return list, nil
}

func printDevices(out io.Writer, list []listedDevice, extensions bool) {
	row := func(name, format string, args ...any) {
		fmt.Fprintf(out, "      %-12s%s\n", name, fmt.Sprintf(format, args...))
	}
	for i, d := range list {
		if i == 0 || d.Platform != list[i-1].Platform || d.PlatformVersion != list[i-1].PlatformVersion {
			fmt.Fprintf(out, "%s (%s)\n", d.Platform, strings.Join(strings.Fields(d.PlatformVersion), " "))
		}
		mark := ""
		if d.Default {
			mark = ", default"
		}
		fmt.Fprintf(out, "  %2d: %s (%s%s)\n", d.Index, d.Name, d.Type, mark)
		row("vendor", "%s, driver %s", d.Vendor, d.Driver)
		row("version", "%s", d.Version)
		row("identity", "%s", d.ID)
		row("compute", "%d units at %d MHz, %d-bit addresses", d.ComputeUnits, d.ClockMHz, d.AddressBits)
		row("memory", "%s global, %s in one buffer, %s local, %s constant",
			byteSize(d.GlobalMemory), byteSize(d.MaxBuffer), byteSize(d.LocalMemory), byteSize(d.ConstantMemory))
		row("work-group", "%d work-items, at most %s", d.MaxWorkGroupSize, dimensions(d.MaxWorkItemSizes[:]))
		if d.Images {
			row("images", "up to %s and %s", dimensions(d.MaxImage2D[:2]), dimensions(d.MaxImage3D[:]))
		} else {
			row("images", "no")
		}
		row("features", "double: %s, half: %s, host memory: %s, SPIR-V: %s",
			yesNo(d.Double), yesNo(d.Has("cl_khr_fp16")), yesNo(d.SharesMemory), yesNo(d.IL != ""))
		if extensions {
			row("extensions", "%s", strings.Join(d.Extensions, "\n"+strings.Repeat(" ", 18)))
		}
	}
}

func dimensions(sizes []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", " x ")
}

func yesNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

func openDevice(info device.Info) (*device.Device, error) {
	return device.Open(strconv.Itoa(info.Index))
}
