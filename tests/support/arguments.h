/* Random arguments. An input's elements reach the call as an array, a slice, a live span or a chain
 * of iterators, and the reference as plain values. */
#ifndef TESTS_ARGUMENTS_H
#define TESTS_ARGUMENTS_H

#include "call.h"
#include "random.h"

/* The length of inputs that are read side by side. One of them carries the live count, if any. */
struct length {
    uint64_t count, live;
    bool is_live;
    uint64_t before_carrier;
};

/* About `n` elements, for so many inputs. */
struct length pick_length(uint64_t n, unsigned inputs);
/* A `count` of exactly that. */
struct length pick_length_within(uint64_t count);
struct length fixed_length(uint64_t count);

struct input {
    gpucoll_span span;
    gpucoll_type type;
    void *values;
    bool *faulty;       /* optional: the elements whose reading is a fault */
    struct array *home; /* optional: the array that an output may share, in place */
};

static inline uint64_t value_at(const struct input *in, uint64_t i) {
    return load(in->type, in->values, i);
}
static inline bool flag_at(const struct input *in, uint64_t i) {
    return is_true(in->type, value_at(in, i));
}
/* The index if it is below `limit`, else NO_INDEX, with the fault that this calls for. */
uint64_t index_at(const struct input *in, uint64_t i, uint64_t limit);
/* Expects the faults of reading these elements. */
void read_elements(const struct input *in, uint64_t first, uint64_t count);

struct input input_of(const char *name, gpucoll_type type, void *values, struct length *length);
/* Any values, which leaves room for any chain. */
struct input any_input(const char *name, gpucoll_type type, struct length *length, bool may_fault);
struct input index_input(const char *name, struct length *length, uint64_t limit);
struct input flag_input(const char *name, struct length *length);
/* GPUCOLL_NONE, which stands for first, first + step and so on. */
struct input absent_input(uint64_t count, uint64_t first, uint64_t step);
/* Elements with poison between them. `values` is optional. */
struct spread {
    gpucoll_span span;
    struct array *whole;
    uint64_t stride;
};
struct spread spread_out(const char *name, gpucoll_type type, const void *values, uint64_t count);
static inline void *spread_element(const struct spread *spread, uint64_t i) {
    return (char *)spread->whole->want + i * spread->stride;
}
/* An array, a strided span, or a texture. */
gpucoll_span table_of(const char *name, gpucoll_type type, const void *values, uint64_t count);
const uint64_t *live_count_of(uint64_t live);

struct array *exact_output(const char *name, gpucoll_type type, uint64_t count);
/* Perhaps longer than it has to be. */
struct array *output(const char *name, gpucoll_type type, uint64_t count);
struct array *optional_output(const char *name, gpucoll_type type, uint64_t count);
/* At times in place over `in`. */
struct array *output_over(const struct input *in, gpucoll_type type, uint64_t count);
/* An output whose live count limits it; `room` gets its length. */
struct array *live_output(gpucoll_type type, uint64_t n, uint64_t *room);
/* The call takes its span.data. */
struct array *count_output(bool optional);

/* Spoils the span that is made after `spans` more, so that the call must refuse it. */
void spoil_after(uint64_t spans);
#define SPOIL_NOTHING UINT64_MAX
/* Every span on its way to a call passes through here. */
gpucoll_span offer(const char *name, gpucoll_span span);

/* Shared with chains.c. */
gpucoll_span make_live(gpucoll_span span, struct length *length, uint64_t first);
struct input random_chain(const char *name, gpucoll_type type, struct length *length,
                          bool may_fault);
/* A set of these flags, as a span. */
gpucoll_span bitset_of(const struct input *flags, uint64_t count);

#endif
