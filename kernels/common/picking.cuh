// An input whose elements at some places go to an output, back to back.
#pragma once

#include "ops/array.h"
#include "ops/input.h"

namespace gc {

// The widest piece in which an input's records move. A constant's lies among a kernel's parameters.
inline uint32_t record_unit(const gc_input &in, const void *out) {
    const bool constant = in.source == GC_SOURCE_CONSTANT && !in.steps;
    return constant ? gc_unit(gc_size(in.type) | sizeof(uint64_t), nullptr, out)
                    : gc_unit(gc_size(in.type), gc_rows(&in), out);
}

// From the shortest code to the longest. Positions count from some integer. An array's elements
// move in one piece, and records, which lie in an array too, in several.
enum class value_form { positions, array, records, iterator };

struct picking {
    void *out;
    value_form values;
    uint32_t unit; // the bytes of a piece
    gc_input in;

    static picking of(const gc_input &in, void *out) {
        const uint32_t size = gc_size(in.type);
        const uint32_t unit = gc_is_record(in.type) ? record_unit(in, out) : size;
        if (gc_is_plain(&in)) {
            return {out, unit == size ? value_form::array : value_form::records, unit, in};
        }
        const bool counts = in.source == GC_SOURCE_COUNTING && !in.steps && gc_is_index(in.type);
        return {out, counts ? value_form::positions : value_form::iterator, unit, in};
    }
};

} // namespace gc
