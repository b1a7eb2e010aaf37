/* The core's fixed tables, which no public call fills: each must refuse or degrade, not overflow.
 */
#include "support/suite.h"

#include "core/arguments.h"
#include <string.h>

static const uint64_t words[2] = {1, 1};

static void expect_refusal(gc_call *call, const char *cause) {
    EXPECT_STATUS(gc_finish(call), GPUCOLL_ERROR_INVALID_ARGUMENT);
    EXPECT(strstr(gpucoll_last_error(), cause));
}

START_TEST(too_many_regions_are_refused) {
    const gpucoll_span span = gpucoll_array(GPUCOLL_U64, words, 2);
    gc_length length = GC_ANY_LENGTH;
    gc_input in;
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    for (int i = 0; i <= GC_MAX_REGIONS; i++) {
        EXPECT(gc_ok(&call));
        gc_take_input(&call, "in", &span, GC_IN_PLACE, &length, &in);
    }
    EXPECT_EQ(call.regions.count, GC_MAX_REGIONS);
    expect_refusal(&call, "arrays");
}
END_TEST

START_TEST(too_many_live_counts_are_refused) {
    uint64_t counts[GC_MAX_LIVE + 1];
    gc_length length = GC_ANY_LENGTH;
    gc_input in;
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    for (int i = 0; i <= GC_MAX_LIVE; i++) {
        EXPECT(gc_ok(&call));
        const gpucoll_span span = gpucoll_live(gpucoll_array(GPUCOLL_U64, words, 1), counts + i);
        gc_take_input(&call, "in", &span, 0, &length, &in);
    }
    expect_refusal(&call, "live");
}
END_TEST

START_TEST(too_many_pieces_of_scratch_are_refused) {
    gc_call call;
    gc_begin(&call, __func__, ctx, "ctx");
    for (int i = 0; i <= GC_MAX_SCRATCH; i++) {
        EXPECT_EQ(gc_scratch(&call.task, 1, 1) != NULL, i < GC_MAX_SCRATCH);
    }
    EXPECT_STATUS(gc_finish(&call), GPUCOLL_ERROR_OUT_OF_MEMORY);
}
END_TEST

START_TEST(faults_outlast_the_table_of_names) {
    static char names[2 * GC_MAX_CALL_NAMES][2];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        gc_call call;
        names[i][0] = 'x';
        gc_begin(&call, names[i], ctx, "ctx");
        EXPECT(gc_start(&call));
        gc_report(call.task.faults, GC_NO_ROOM);
        EXPECT_STATUS(gc_finish(&call), GPUCOLL_ERROR_OVERFLOW);
        EXPECT_EQ(gpucoll_last_error()[0] == 'x', i + 1 < GC_MAX_CALL_NAMES);
    }
}
END_TEST

SUITE(1 << ON_CPU, too_many_regions_are_refused, too_many_live_counts_are_refused,
      too_many_pieces_of_scratch_are_refused, faults_outlast_the_table_of_names)
