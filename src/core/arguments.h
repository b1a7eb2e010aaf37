/* Checking a call's arguments, and turning them into what the back ends take. What each function
 * fills in must stay where it is until gc_start has redirected it. */
#ifndef GC_ARGUMENTS_H
#define GC_ARGUMENTS_H

#include "call.h"
#include "ops/input.h"

enum {
    GC_OPTIONAL = 1 << 0, /* one that is left out gets type 0 */
    GC_NUMBERS = 1 << 1,
    GC_INDICES = 1 << 2,
    GC_WIDE = 1 << 3, /* numbers of 32 or 64 bits */
    GC_IN_PLACE = 1 << 4,
    GC_SINGLE = 1 << 5,  /* an input of one element, not live */
    GC_COUNTED = 1 << 6, /* an output of any length, written up to the call's count */
    GC_UPDATED = 1 << 7  /* an output of any length, written here and there */
};

/* A length that no input has joined yet. */
#define GC_ANY_LENGTH ((gc_length){.bound = UINT64_MAX})

/* Inputs that are read side by side join one `length`. */
void gc_take_input(gc_call *call, const char *name, const gpucoll_span *span, unsigned rules,
                   gc_length *length, gc_input *in);
void gc_take_table(gc_call *call, const char *name, const gpucoll_span *span, gc_table *table);
/* It must hold `extent`, unless it is counted, when the extent only says how much could be written.
 */
void gc_take_output(gc_call *call, const char *name, const gpucoll_span *span, unsigned rules,
                    gc_extent extent, gc_array *out);
/* One that may be strided. `*stride` is 0 if the back end finds no gaps. */
void gc_take_spaced_output(gc_call *call, const char *name, const gpucoll_span *span,
                           unsigned rules, gc_extent extent, gc_array *out, uint64_t *stride);
/* A counted output whose live count limits it: `room` gets its length. */
void gc_take_live_output(gc_call *call, const char *name, const gpucoll_span *span, unsigned rules,
                         gc_length *room, gc_array *out);
/* A count, or a struct of them, which `*result` points to. NULL is left alone. */
void gc_take_result(gc_call *call, const char *name, void *result, uint32_t bytes);
/* A count that goes to just one operation, which only stores to it. If it is in host memory, it is
 * staged in the mailbox. */
void gc_take_stored_count(gc_call *call, const char *name, uint64_t **count);

/* The parts of those, for a call that opens its spans itself. `pointer` is the address of the
 * pointer to the memory. */
gc_region *gc_take_memory(gc_call *call, const char *name, gc_role role, void *pointer,
                          uint64_t count, uint32_t size);
void gc_take_live_count(gc_call *call, const char *name, const gpucoll_span *span, int64_t skip,
                        gc_length *length);

/* Each of these passes an argument that was left out. */
void gc_require_type(gc_call *call, const char *name, gpucoll_type type, gpucoll_type wanted);
/* An index output must tell each of `positions` from no index. */
void gc_require_reach(gc_call *call, const char *name, gpucoll_type type, uint64_t positions);
void gc_require_enum(gc_call *call, const char *name, int value, int last, const char *enum_name);
void gc_require_scan_op(gc_call *call, gpucoll_op op, gpucoll_type type);

/* After gc_start: where counted outputs' length goes, which is the user's `count` if there is one.
 * Without one it is scratch, or NULL if nothing needs it. */
uint64_t *gc_count_word(gc_call *call, uint64_t *count, bool needed);

#endif
