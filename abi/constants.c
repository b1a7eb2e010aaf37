/* The values that compiled programs hold, and that libabigail cannot see: macros and an unnamed
 * enum. They never change. */
#include <gpucoll/gpucoll.h>
#include <gpucoll/view.h>

#define FROZEN(constant, value) _Static_assert((constant) == (value), #constant " has changed")

FROZEN(GPUCOLL_U8, 1);
FROZEN(GPUCOLL_I8, 2);
FROZEN(GPUCOLL_U16, 3);
FROZEN(GPUCOLL_I16, 4);
FROZEN(GPUCOLL_U32, 5);
FROZEN(GPUCOLL_I32, 6);
FROZEN(GPUCOLL_U64, 7);
FROZEN(GPUCOLL_I64, 8);
FROZEN(GPUCOLL_F32, 9);
FROZEN(GPUCOLL_F64, 10);
FROZEN(GPUCOLL_F16, 11);
FROZEN(GPUCOLL_BF16, 12);
FROZEN(GPUCOLL_RECORD(1), 0x100);
FROZEN(GPUCOLL_RECORD(0xFFFFFF), 0xFFFFFF00);
FROZEN(GPUCOLL_RECORD(0x1000000), 0);
FROZEN(GPUCOLL_DETAIL_DEMAND_LIMIT, 0x100000000000);
FROZEN(GPUCOLL_CHANNELS, 256);
