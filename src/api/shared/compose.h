/* Small steps from which the front builds calls, after gc_start. */
#ifndef GC_COMPOSE_H
#define GC_COMPOSE_H

#include "core/arguments.h"

struct gc_select_job;

gc_array gc_scratch_array(gc_call *call, gpucoll_type type, uint64_t count);
uint64_t *gc_scratch_words(gc_call *call, uint64_t count);
/* U32 if it can tell `positions` from no index, and otherwise U64. */
gpucoll_type gc_position_type(uint64_t positions);

void gc_add_map(gc_input *in, gpucoll_op op, uint64_t operand);
void gc_add_cast(gc_input *in, gpucoll_type type);
void gc_add_lookup(gc_input *in, gpucoll_type type, gc_table table, gpucoll_bounds bounds);
/* Small records that are aligned move as numbers, on the back ends' fastest paths. */
void gc_move_as_numbers(gc_input *in, const void *out);

void gc_do_copy(gc_call *call, const gc_input *in, gc_length length, void *out);
/* For a call that has changed nothing yet. This copy may take scratch to go faster. */
void gc_do_first_copy(gc_call *call, const gc_input *in, gc_length length, void *out);
void gc_do_select(gc_call *call, struct gc_select_job *job);
/* The input as an array: its own, or scratch that it is written out to. */
gc_array gc_plain(gc_call *call, const gc_input *in, gc_length length);
/* The step of an input that counts from 0, or else 0. Its type may be too narrow for the count. */
uint64_t gc_step_from_zero(const gc_input *in);
bool gc_may_fault(const gc_input *in);
/* gc_plain with its faults thrown away, for a call that needs only some of the elements. */
gc_array gc_plain_quietly(gc_call *call, const gc_input *in, gc_length length);
/* The exclusive sums of `in`, as U64, and their optional total. */
void gc_do_sums(gc_call *call, gc_input in, gc_length length, uint64_t *sums, uint64_t *total);
void gc_do_reduce(gc_call *call, const uint64_t *in, uint64_t count, gpucoll_op op,
                  uint64_t *total);
/* Whether a sort can carry these elements themselves to `target`, and not just their places. */
bool gc_can_ride(gc_array values, const void *target);

#endif
