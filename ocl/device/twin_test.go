package device

import (
	"testing"

	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/twin"
)

func TestInfoIsATwinOfTheInternalOne(t *testing.T) {
	if err := twin.Check[Info, driver.Info](); err != nil {
		t.Error(err)
	}
}
