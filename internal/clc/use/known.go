package use

import (
	"slices"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// This file says which built-in functions are known. Any other may learn of its work-item in a way of its own,
// meet its group, or start work, so nothing is proved of a kernel that calls one.

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// isKnown reports whether a built-in function works only on its arguments, on its group if it isCollective, and
// on the launch's geometry if it asksAboutWorkItem.
func isKnown(name string) bool {
	return types.IsStandard(name) || plainFunctions[name] || isGroupExtension(name) || isHarmless(name) ||
		hasPrefix(name, "dot_acc_sat", "dot_4x8packed_")
}

// plainFunctions are known, although package types has no rule for their results.
var plainFunctions = setOf(`to_global to_local to_private get_fence ATOMIC_VAR_INIT
	reserve_read_pipe reserve_write_pipe commit_read_pipe commit_write_pipe is_valid_reserve_id
	get_image_num_mip_levels get_image_num_samples
	bit_reverse bitfield_insert bitfield_extract_signed bitfield_extract_unsigned
	amd_bitalign amd_bytealign amd_lerp amd_pack amd_sad amd_sad4 amd_sadhi amd_unpack0 amd_unpack1 amd_unpack2 amd_unpack3
	amd_bfe amd_bfm amd_max3 amd_median3 amd_min3 amd_mqsad amd_msad amd_qsad amd_sadd amd_sadw
	arm_dot arm_dot_acc arm_dot_acc_sat`)

// isGroupExtension reports whether a function is one that an extension adds for work-groups or sub-groups.
func isGroupExtension(name string) bool {
	if mask, ok := strings.CutPrefix(name, "get_sub_group_"); ok {
		return len(mask) == len("eq_mask") && strings.HasSuffix(mask, "_mask")
	}
	_, operation, _ := strings.Cut(name, "_group_")
	return hasPrefix(name, "work_group_", "sub_group_", "intel_sub_group_") &&
		hasPrefix(operation, "reduce_", "scan_", "broadcast", "shuffle", "rotate", "ballot", "inverse_ballot", "elect",
			"non_uniform_", "clustered_", "block_read", "block_write", "reserve_", "commit_")
}

// isHarmless reports whether a compiler intrinsic only computes a result from its arguments.
func isHarmless(name string) bool {
	rest, ok := strings.CutPrefix(name, "__builtin_")
	return ok && hasPrefix(rest, "expect", "clz", "ctz", "popcount", "bswap", "bitreverse", "rotate", "fabs", "fma",
		"sqrt", "inf", "nan", "huge_val", "isnan", "isinf", "shufflevector", "prefetch")
}

func isCollective(name string) bool {
	return name == "barrier" || name == "wait_group_events" ||
		strings.Contains(name, "work_group") || strings.Contains(name, "sub_group")
}

func asksAboutWorkItem(name string) bool {
	switch name {
	case "get_global_id", "get_group_id", "get_local_id", "get_local_size", "get_enqueued_local_size", "get_num_groups",
		"get_global_size", "get_global_offset", "get_work_dim", "get_global_linear_id", "get_local_linear_id",
		"barrier", "wait_group_events":
		return true
	}
	return hasPrefix(name, "work_group_", "sub_group_", "async_work_group_", "get_sub_group_")
}

// mayGoAstray reports whether a call of one of the source's functions may go to a built-in one instead, that
// does more than work on its arguments.
func (w *walker) mayGoAstray(call *ir.Instr) bool {
	name, args := call.Name, call.Node.(*syntax.Call).Args
	if !call.Callee.Overloaded && !isCollective(name) {
		return false
	}
	mayTake := false
	for _, fn := range call.Callee.Overloads {
		params := fn.Type.Func.Params
		mayTake = mayTake || len(params) == len(args)
		if slices.EqualFunc(params, args, w.takesAsItIs) {
			return false
		}
	}
	if isKnown(name) {
		return isCollective(name)
	}
	return !mayTake || call.Callee.Overloaded && belongsToCompilers(name)
}

func (w *walker) takesAsItIs(param *types.Object, arg syntax.Expr) bool {
	return types.Identical(param.Type, w.program.Unit.TypeOf(arg).Value())
}

// belongsToCompilers reports whether a name is of a kind that compilers give their own functions.
func belongsToCompilers(name string) bool {
	return isCollective(name) || hasPrefix(name, "_", "enqueue_", "amd_", "arm_", "img_", "intel_", "qcom_")
}
