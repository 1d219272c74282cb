package driver

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/oclrun/oclrun/internal/config"
)

const anotherPoCLCache = "set POCL_CACHE_DIR to a folder that this user may write to"

// WhyNoDevice says why a platform lists no device, which drivers keep to
// themselves, and what to do about it. The cause is "" if it isn't known.
func WhyNoDevice(platform string) (cause, remedy string) {
	switch {
	case isPoCL(&Info{Identity: Identity{Platform: platform}}):
		return whyNoPoCLDevice()
	case platform == "rusticl":
		return "it offers only the GPUs that RUSTICL_ENABLE names", "set RUSTICL_ENABLE to your GPU's driver, such as radeonsi or iris"
	}
	return "", "check that the driver supports this machine's hardware, and that this user may open it, or install another"
}

func whyNoPoCLDevice() (cause, remedy string) {
	if runtime.GOOS != "windows" {
		folder := config.PoCLCache()
		// PoCL has just tried the same, so this makes nothing new.
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return fmt.Sprintf("PoCL can't make its cache folder %s: %v", folder, err), anotherPoCLCache
		}
	}
	if kinds, set := config.PoCLDevices(); set {
		return fmt.Sprintf("POCL_DEVICES=%q names none that this PoCL can start", kinds), "unset POCL_DEVICES"
	}
	return "", "run with POCL_DEBUG=err,warn, which makes PoCL say why"
}

// WhyNoBuild says why every build on a device fails, where the driver's log
// doesn't, and what to do about it. The cause is "" if none is known.
func WhyNoBuild(i *Info) (cause, remedy string) {
	if !isPoCL(i) || runtime.GOOS == "windows" {
		return "", ""
	}
	folder := config.PoCLCache()
	if err := tryWriting(folder); err != nil {
		return fmt.Sprintf("PoCL can't write to its cache folder %s: %v", folder, err), anotherPoCLCache
	}
	return "", ""
}

func tryWriting(folder string) error {
	file, err := os.CreateTemp(folder, "oclrun")
	if err != nil {
		return err
	}
	_, err = file.WriteString("a full disk refuses this")
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}
