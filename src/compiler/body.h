/* A compiled body: its program, and where the program takes each binding's memory and values. */
#ifndef GC_COMPILER_BODY_H
#define GC_COMPILER_BODY_H

#include "ops/input.h"
#include "ops/machine/program.h"
#include "uses.h"

/* All of a span that a program depends on. The fields mean what they do in gc_input. */
typedef struct gc_shape {
    uint8_t source;
    uint8_t source_type;
    uint8_t steps;
    bool is_live;
    bool holds_bools; /* it is a U8 array under NE 0 */
    struct gc_shape_step {
        uint8_t kind;
        uint8_t rule;
        uint8_t type;
    } step[GC_USER_STEPS];
} gc_shape;

/* The values in a span. A step's is a map's operand, or the length of a lookup's table. */
typedef enum gc_feed {
    GC_FEED_VALUE,
    GC_FEED_SECOND_VALUE,
    GC_FEED_FIRST,
    GC_FEED_COUNT,
    GC_FEED_LIVE_SKIP,
    GC_FEED_STEP,
    GC_FEEDS = GC_FEED_STEP + GC_USER_STEPS
} gc_feed;

/* The source of span s is port s. The other places and ports are 0 if the program needs none. */
typedef struct gc_named_span {
    gc_words name;
    gc_shape shape;
    gc_span_use use;
    uint16_t place[GC_FEEDS];
    uint8_t table_port[GC_USER_STEPS];
    uint8_t live_port;
} gc_named_span;

/* One block from malloc, with all that it points to. */
typedef struct gc_body {
    const char *text;
    size_t text_length;
    const uint64_t *uniforms; /* the literals are filled in */
    gc_program program;
    uint32_t spans;
    gc_named_span span[GC_MAX_SPANS];
} gc_body;

#endif
