package portable

import (
	"regexp"
	"strings"
)

// A family is the built-in names that match a pattern, and what they need.
type family struct {
	names *regexp.Regexp
	need
}

func names(n need, patterns string) family {
	return family{regexp.MustCompile(`^(` + strings.Join(strings.Fields(patterns), "|") + `)$`), n}
}

const (
	scalar = `(u?char|u?short|u?int|u?long|half|float|double)`
	width  = `(2|3|4|8|16)?`
	modes  = `(_sat)?(_rt[eznp])?`
)

// builtinFunctions count only where they are called. A name may be in several families.
var builtinFunctions = []family{
	names(need{since: 110}, `get_global_offset minmag maxmag async_work_group_strided_copy vec_step shuffle2?
		atomic_(add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor) (convert|as)_`+scalar+`3`+modes+` v(load|store)(a?_half)?3`+modes),
	names(need{since: 120}, `popcount printf get_image_array_size`),
	names(need{since: 200}, `ctz get_enqueued_local_size get_(global|local)_linear_id work_group_barrier atomic_init
		atomic_work_item_fence `+c11Atomics+`_explicit`),
	names(need{200, "atomics", "__opencl_c_atomic_order_seq_cst"}, c11Atomics),
	names(needDeviceScope, c11Atomics),
	names(feature("work_group_collective_functions"), `work_group_(all|any|broadcast) work_group_(reduce|scan_inclusive|scan_exclusive)_(add|min|max)`),
	names(feature("generic_address_space"), `to_(global|local|private) get_fence`),
	names(feature("pipes"), `(work_group_|sub_group_)?(reserve_|commit_)?(read|write)_pipe get_pipe_(num|max)_packets is_valid_reserve_id`),
	names(feature("device_enqueue"), `enqueue_(kernel|marker) get_default_queue ndrange_[123]D (retain|release|create_user|is_valid)_event
		set_user_event_status capture_event_profiling_info get_kernel_(work_group_size|preferred_work_group_size_multiple)`),
	names(needDouble, `(convert|as)_double`+width+modes),
	names(needHalf, `(convert|as)_half`+width+modes+` (read|write)_imageh`),
	names(needImages, `(read|write)_image(f|i|ui|h) get_image_(width|height|depth|dim|channel_data_type|channel_order|array_size)`),
	names(extension("cl_khr_subgroups"), `get_(max_)?sub_group_size get_(enqueued_)?num_sub_groups get_sub_group_(local_)?id
		sub_group_(all|any|barrier|broadcast) sub_group_(reduce|scan_inclusive|scan_exclusive)_(add|min|max)`),
	names(extension("cl_khr_subgroup_shuffle"), `sub_group_shuffle(_xor)?`),
	names(extension("cl_khr_subgroup_shuffle_relative"), `sub_group_shuffle_(up|down)`),
	names(extension("cl_khr_subgroup_ballot"), `sub_group_(inverse_)?ballot\w* sub_group_(broadcast_first|non_uniform_broadcast) get_sub_group_\w\w_mask`),
	names(extension("cl_khr_subgroup_non_uniform_vote"), `sub_group_elect sub_group_non_uniform_(all|any|all_equal)`),
	names(extension("cl_khr_subgroup_non_uniform_arithmetic"), `sub_group_non_uniform_(reduce|scan)_\w+`),
	names(extension("cl_khr_subgroup_clustered_reduce"), `sub_group_clustered_reduce_\w+`),
	names(extension("cl_khr_subgroup_rotate"), `sub_group_(clustered_)?rotate`),
	names(extension("cl_khr_extended_bit_ops"), `bit_reverse bitfield_(insert|extract_signed|extract_unsigned)`),
	names(extension("cl_khr_integer_dot_product"), `dot_acc_sat\w* dot_4x8packed_\w+`),
	names(extension("cl_khr_mipmap_image"), `get_image_num_mip_levels`),
	names(extension("cl_intel_subgroups"), `intel_sub_group_(shuffle|block_read|block_write)\w*`),
	names(extension("cl_amd_media_ops"), `amd_(bitalign|bytealign|lerp|pack|sad|sad4|sadhi|unpack[0-3])`),
	names(extension("cl_amd_media_ops2"), `amd_(bfe|bfm|max3|median3|min3|mqsad|msad|qsad|sadd|sadw)`),
	names(extension("cl_arm_integer_dot_product_int8"), `arm_dot`),
}

const c11Atomics = `atomic_(load|store|exchange|compare_exchange_(strong|weak)|fetch_(add|sub|or|xor|and|min|max)|flag_(clear|test_and_set))`

// builtinWords are types, constants and keywords.
var builtinWords = []family{
	names(need{since: 110}, scalar+`3 CLK_ADDRESS_MIRRORED_REPEAT`),
	names(need{since: 120}, `static extern __func__ image1d(_array|_buffer)?_t image2d_array_t`),
	names(need{since: 200}, `atomic_(u?int|u?long|float|double|flag|size_t|ptrdiff_t|u?intptr_t) ATOMIC_(VAR|FLAG)_INIT
		memory_order_relaxed memory_scope_work_(item|group) CLK_IMAGE_MEM_FENCE NULL`),
	names(needAcquireRelease, `memory_order_(acquire|release|acq_rel)`),
	names(need{200, "atomics", "__opencl_c_atomic_order_seq_cst"}, `memory_order_seq_cst`),
	names(needDeviceScope, `memory_scope_device`),
	names(need{200, "atomics", "__opencl_c_atomic_scope_all_devices"}, `memory_scope_all_(svm_)?devices`),
	names(need{200, "atomics", "cl_khr_int64_base_atomics"}, `atomic_(u?long|double)`),
	names(feature("generic_address_space"), `(__)?generic`),
	names(feature("read_write_images"), `(__)?read_write`),
	names(feature("pipes"), `pipe reserve_id_t`),
	names(feature("device_enqueue"), `queue_t ndrange_t clk_event_t`),
	names(needDouble, `double`+width+` atomic_double HUGE_VAL DBL_(DIG|MANT_DIG|EPSILON|(MAX|MIN)(_10_EXP|_EXP)?)
		M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_2|PI_4|1_PI|2_PI|2_SQRTPI|SQRT2|SQRT1_2)`),
	names(needHalf, `half(2|3|4|8|16) HALF_(DIG|MANT_DIG|EPSILON|MAX|MIN)`),
	names(needImages, `image[123]d\w*_t sampler_t`),
	names(extension("cl_khr_subgroups"), `memory_scope_sub_group`),
	names(extension("cl_khr_depth_images"), `image2d(_array)?_depth_t`),
	names(extension("cl_khr_gl_msaa_sharing"), `image2d(_array)?_msaa(_depth)?_t`),
}

var (
	// floatMath is C's spelling, with a final f, of functions that OpenCL overloads.
	floatMath = names(need{}, `(a?(sin|cos|tan)h?|atan2|cbrt|ceil|copysign|erfc?|exp|exp2|expm1|fabs|fdim|floor|fma|fmax|fmin|fmod|frexp
		hypot|ldexp|lgamma|log|log10|log1p|log2|modf|nextafter|pow|remainder|rint|round|r?sqrt|tgamma|trunc)f`).names
	libc = names(need{}, `mem(cpy|move|set|cmp|chr) str(len|n?cpy|n?cat|n?cmp|r?chr|str|tol|toul|tod|tof|dup) (m|c|re)alloc alloca free
		s?rand ato[ilf] l?labs qsort bsearch exit abort assert (f|s|sn|v)printf [fs]?scanf f?puts putchar f(open|close|read|write|flush)
		time clock is(alpha|digit|alnum|space|upper|lower) to(upper|lower) l?l(round|rint)f? nearbyintf? scalbnf?`).names
	oldAtomic        = regexp.MustCompile(`^atom_(?:(add|sub|xchg|inc|dec|cmpxchg)|min|max|and|or|xor)$`)
	atomicsExtension = regexp.MustCompile(`^cl_khr_\w+_atomics$`)
	halfConstant     = regexp.MustCompile(`^([0-9.]*\.[0-9]*([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|0[xX].*[pP][-+]?[0-9]+)[hH]$`)
	colours          = regexp.MustCompile(`^[rgba]{1,4}$`)
)

// A builtin is what the families say of one name.
type builtin struct {
	called, mentioned []need
	libc, floatMath   bool
}

// lookUp remembers its answers, since each takes dozens of matches.
func (c *checker) lookUp(name string) builtin {
	b, known := c.builtins[name]
	if !known {
		b = builtin{needsOf(name, builtinFunctions), needsOf(name, builtinWords), libc.MatchString(name), floatMath.MatchString(name)}
		c.builtins[name] = b
	}
	return b
}

func needsOf(name string, families []family) (needs []need) {
	for _, f := range families {
		if f.names.MatchString(name) {
			needs = append(needs, f.need)
		}
	}
	return needs
}
