/* Detector hits as the TrackML challenge lists them: a table whose header names, in any order and
 * among others, the columns x, y, z, volume_id, layer_id and module_id. */
#ifndef EXAMPLES_READERS_HITS_H
#define EXAMPLES_READERS_HITS_H

#include "input.h"

enum { HIT_COLUMNS = 6 };

typedef struct hit_position {
    float x, y, z;
} hit_position;

/* Set `in`, and leave the rest zero. */
typedef struct hit_reader {
    input *in;
    uint64_t hits;
    char separator; /* 0 until the header has been read */
    size_t width;
    size_t column[HIT_COLUMNS];
    bool under_header; /* no hit has come since the latest header */
    char mark;         /* the coordinates' decimal mark; 0 until one has it */
    bool mark_is_sure; /* it has stood where no thousands separator could */
} hit_reader;

/* `module` packs the three ids. False at the end, and at a problem, which the input keeps. A file
 * with no hit is a problem. */
bool hit_next(hit_reader *reader, uint64_t *module, hit_position *position);

#endif
