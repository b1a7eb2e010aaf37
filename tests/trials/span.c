#include "trials.h"

static void try_array_create(uint64_t n) {
    gpucoll_type type = pick_type(n);
    gpucoll_span made = GPUCOLL_NONE;
    CALL(gpucoll_array_create(ctx, type, n, &made));
    VERIFY();
    if (EXPECT_EQ(made.count, n) && EXPECT_EQ(made.type, type)) {
        EXPECT_ELEMENTS("a new array", type, read_span(made), temporary(n, width_of(type)), n);
    }
    /* The next array may get the same memory, and must not inherit this. */
    write_span(made, draw_elements(type, n));
    gpucoll_array_destroy(made);
}
TRIAL(array_create, no, WAITS)
