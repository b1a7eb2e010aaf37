/* Plain spans, slices and live lengths. */
#include "core/recipe.h"
#include <inttypes.h>

size_t gpucoll_type_size(gpucoll_type type) {
    return gc_is_type(type) ? gc_size(type) : 0;
}

gpucoll_span gpucoll_array(gpucoll_type type, const void *data, uint64_t count) {
    if (!gpucoll_type_size(type)) {
        return gc_span_refuse("gpucoll_array was given %" PRIu32 ", which is no gpucoll_type",
                              type);
    }
    return gc_span_at(type, data, count);
}

gpucoll_span gpucoll_strided(gpucoll_type type, const void *first, uint64_t count,
                             uint64_t stride) {
    const uint64_t size = gpucoll_type_size(type);
    if (!size) {
        return gc_span_refuse("gpucoll_strided was given %" PRIu32 ", which is no gpucoll_type",
                              type);
    }
    if (stride < size || (!gc_is_record(type) && stride % size)) {
        return gc_span_refuse("gpucoll_strided was given a stride of %" PRIu64
                              ", which is %s the %" PRIu64 " bytes of an element",
                              stride, stride < size ? "less than" : "no multiple of", size);
    }
    if (stride == size) {
        return gpucoll_array(type, first, count);
    }
    gpucoll_span span = gc_span_from(GC_SOURCE_ARRAY, type, first, count);
    span.recipe[GC_RECIPE_WORD(stride)] = stride;
    return span;
}

gpucoll_span gpucoll_slice(gpucoll_span span, uint64_t first, uint64_t count) {
    gc_recipe recipe;
    if (!gc_span_open(&span, &recipe)) {
        return span;
    }
    if (first > span.count || count > span.count - first) {
        return gc_span_refuse("gpucoll_slice was asked for %" PRIu64 " elements from %" PRIu64
                              " of a span of %" PRIu64,
                              count, first, span.count);
    }
    uint64_t skipped_bytes = 0;
    if (recipe.source == GC_SOURCE_ARRAY) {
        skipped_bytes = first * gc_max(recipe.stride, gc_size(recipe.source_type));
    } else if (recipe.source == GC_SOURCE_BITS) {
        skipped_bytes = (recipe.first + first) / 32 * sizeof(uint32_t);
        recipe.first = (recipe.first + first) % 32;
    } else {
        recipe.first += first;
    }
    if (skipped_bytes) {
        span.data = (char *)span.data + skipped_bytes;
    }
    recipe.live_skip += span.live_count ? (int64_t)first : 0;
    span.count = count;
    return gc_span_close(span, &recipe);
}

static gpucoll_span live(const char *name, gpucoll_span span, const uint64_t *count, int64_t skip) {
    gc_recipe recipe;
    if (!gc_span_open(&span, &recipe)) {
        return span;
    }
    if (!count || span.live_count) {
        return gc_span_refuse("%s was given %s", name,
                              count ? "a span that is live already" : "a NULL count");
    }
    span.live_count = count;
    recipe.live_skip = skip;
    return gc_span_close(span, &recipe);
}

gpucoll_span gpucoll_live(gpucoll_span span, const uint64_t *count) {
    return live(__func__, span, count, 0);
}

gpucoll_span gpucoll_live_offsets(gpucoll_span offsets, const uint64_t *count) {
    return live(__func__, offsets, count, -1);
}
