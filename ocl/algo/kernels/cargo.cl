// Elements that are only moved. The host defines them as CARGO_UNITS of the type CARGO_UNIT.

#if CARGO_UNITS == 1
typedef CARGO_UNIT cargo;
#else
typedef struct {
	CARGO_UNIT units[CARGO_UNITS];
} cargo;
#endif
