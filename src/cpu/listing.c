#include "listing.h"

/* Any input: lists positions, and evaluates it there. */
static gc_fault pick(const gc_loops *loops, const gc_input *in, gc_listing all, uint64_t first) {
    uint64_t positions[GC_TILE];
    gc_fault fault = 0;
    while (all.limit) {
        gc_listing tile = {.masks = all.masks, .size = sizeof *positions, .out = positions};
        while (tile.words < all.words && tile.limit < GC_TILE / 4) {
            const uint64_t words = gc_min((GC_TILE - tile.limit) / 64, all.words - tile.words);
            tile.limit += loops->count(all.masks + tile.words, words);
            tile.words += words;
        }
        tile.limit = gc_min(tile.limit, all.limit);
        loops->list_places(&tile, first);
        fault |= loops->pick(in, positions, (int)tile.limit, all.out);
        first += tile.words * 64;
        all.masks += tile.words;
        all.words -= tile.words;
        all.limit -= tile.limit;
        all.out = (char *)all.out + tile.limit * all.size;
    }
    return fault;
}

gc_fault gc_cpu_list(const gc_loops *loops, const gc_input *in, const gc_marks *marks, gc_array out,
                     uint64_t place) {
    if (!marks->count || place >= out.count) {
        return 0;
    }
    const uint32_t size = gc_size(in->type);
    const gc_listing listing = {marks->masks, marks->words, gc_min(marks->count, out.count - place),
                                size, (char *)out.data + place * size};
    if (gc_is_plain(in) && !gc_is_record(in->type)) {
        loops->list_values(&listing, (const char *)in->data + marks->first * size);
    } else if (in->source == GC_SOURCE_COUNTING && !in->steps && in->value[1] == 1 && size >= 4 &&
               !gc_is_float(in->type)) {
        loops->list_places(&listing, in->value[0] + in->first + marks->first);
    } else {
        return pick(loops, in, listing, marks->first);
    }
    return 0;
}
