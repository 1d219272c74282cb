// Complex numbers as float2 and double2, which Go's complex64 and complex128 serve. The vectors' own + and - are
// right for two of them, and so are * and / by a real number. The functions for float2 start with oclrun_c, and
// those for double2 with oclrun_z: mul, div, conj, abs, arg, polar, exp, log and sqrt.
#pragma once

#define OCLRUN_COMPLEX(prefix, real, pair)                                                                 \
	static inline pair prefix##mul(pair lhs, pair rhs) {                                                   \
		return (pair)(lhs.s0 * rhs.s0 - lhs.s1 * rhs.s1, lhs.s0 * rhs.s1 + lhs.s1 * rhs.s0);               \
	}                                                                                                      \
	/* It divides by the larger part of rhs first, as Smith does, so that no square overflows. */          \
	static inline pair prefix##div(pair lhs, pair rhs) {                                                   \
		if (rhs.s0 == 0 && rhs.s1 == 0) {                                                                  \
			return lhs / rhs.s0;                                                                           \
		}                                                                                                  \
		if (fabs(rhs.s0) < fabs(rhs.s1)) {                                                                 \
			lhs = (pair)(lhs.s1, -lhs.s0);                                                                 \
			rhs = (pair)(rhs.s1, -rhs.s0);                                                                 \
		}                                                                                                  \
		real ratio = rhs.s1 / rhs.s0;                                                                      \
		return (pair)(lhs.s0 + lhs.s1 * ratio, lhs.s1 - lhs.s0 * ratio) / (rhs.s0 + rhs.s1 * ratio);       \
	}                                                                                                      \
	static inline pair prefix##conj(pair number) { return (pair)(number.s0, -number.s1); }                 \
	static inline real prefix##abs(pair number) { return hypot(number.s0, number.s1); }                    \
	static inline real prefix##arg(pair number) { return atan2(number.s1, number.s0); }                    \
	static inline pair prefix##polar(real modulus, real angle) {                                           \
		return (pair)(modulus * cos(angle), angle == 0 ? angle : modulus * sin(angle));                    \
	}                                                                                                      \
	static inline pair prefix##exp(pair number) { return prefix##polar(exp(number.s0), number.s1); }       \
	static inline pair prefix##log(pair number) { return (pair)(log(prefix##abs(number)), prefix##arg(number)); } \
	/* The larger part of the root has no cancellation, and the smaller one follows from it. */            \
	static inline pair prefix##sqrt(pair number) {                                                         \
		real factor = fmax(fabs(number.s0), fabs(number.s1)) > 1 ? 0.5f : 4096;                            \
		pair scaled = number * (factor * factor);                                                          \
		real larger = sqrt((fabs(scaled.s0) + prefix##abs(scaled)) / 2) / factor;                          \
		real smaller = larger == 0 ? 0 : isinf(number.s1) ? larger : fabs(number.s1) / (2 * larger);       \
		if (number.s0 < 0) {                                                                               \
			return (pair)(smaller, copysign(larger, number.s1));                                           \
		}                                                                                                  \
		return (pair)(larger, copysign(smaller, number.s1));                                               \
	}

OCLRUN_COMPLEX(oclrun_c, float, float2)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
OCLRUN_COMPLEX(oclrun_z, double, double2)
#endif

#undef OCLRUN_COMPLEX
