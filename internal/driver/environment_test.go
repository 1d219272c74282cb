package driver

import "testing"

func TestVariablesThatChangeCode(t *testing.T) {
	want := map[string]bool{"OverrideDefaultFP64Settings": true, "CL_CONFIG_USE_FAST_RELAXED_MATH": true, "POCL_CACHE_DIR": false, "HOME": false}
	for _, platform := range []string{"Portable Computing Language", "Oclgrind", "Abacus"} {
		for _, name := range OptionVariables(&Info{Identity: Identity{Platform: platform}}) {
			want[name] = true
		}
	}
	for name, changes := range want {
		if ChangesCode(name) != changes {
			t.Errorf("ChangesCode(%q) is %v", name, !changes)
		}
	}
}
