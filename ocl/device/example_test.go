package device_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/oclrun/oclrun/ocl/device"
)

func ExampleOpen() {
	dev, err := device.Open("", device.MemoryLimit(1<<20))
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	fmt.Println(dev.Info().GlobalMemory)

	_, err = device.Open("abacus")
	fmt.Println(errors.Is(err, device.ErrNoDevice))
	// Output:
	// 1048576
	// true
}
