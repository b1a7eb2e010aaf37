#ifndef GC_TEXTURE_H
#define GC_TEXTURE_H

#include "common/input.h"
#include <gpucoll/view.h>

struct gpucoll_texture {
    gpucoll_context *ctx;
    gpucoll_type type;
    gpucoll_texture_view view;
};

/* A table of `count` elements at `data`, which lie within `texture` unless that is NULL. */
gc_table gc_table_at(const void *data, uint64_t count, const gpucoll_texture *texture);

#endif
