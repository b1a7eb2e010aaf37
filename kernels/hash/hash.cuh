// The launchers of this family, and what their kernels share.
#pragma once

#include "common/warp.cuh"
#include "launch.cuh"
#include "ops/jobs/hash.h"
#include <type_traits>

namespace gc {

GC_HASH_OPERATIONS(GC_LAUNCHER)

// A job whose form the compiler knows, and whose length is fixed. The batch is streamed, to leave
// the cache to the table.
template <uint32_t Form> struct formed_job : gc_hash_job {
    using Word = std::conditional_t<Form == GPUCOLL_DETAIL_NARROW, uint32_t, uint64_t>;

    bool keys_are_words;

    GC_DEVICE explicit formed_job(const gc_hash_job &job)
        : gc_hash_job(job),
          keys_are_words(Form != GPUCOLL_DETAIL_HASHED && job.view.key_size == sizeof(Word) &&
                         is_aligned(job.keys, sizeof(Word))) {
        view.form = Form;
        length = gc_fixed(gc_length_now(&job.length));
    }

    GC_DEVICE Word word(uint64_t i) const {
        return keys_are_words ? __ldcs(static_cast<const Word *>(keys) + i)
                              : (Word)gpucoll_detail_word_of(&view, gc_batch_key(this, i),
                                                             gc_is_surrounded(this, i));
    }

    GC_DEVICE gpucoll_detail_probe probe(uint64_t i, Word word, uint64_t at) const {
        return {gc_batch_key(this, i), word, at, gc_is_surrounded(this, i)};
    }

    GC_DEVICE gpucoll_detail_probe probe(uint64_t i, Word word) const {
        return probe(i, word, gpucoll_detail_start_probe(&view, nullptr, word).at);
    }

    // The first of the lanes whose words are `alike`, if it has key i too, or else this one. Lanes
    // have consecutive positions. Atomics on one slot take turns, so only such a leader makes them.
    GC_DEVICE unsigned leader(uint32_t alike, uint64_t i) const {
        const unsigned first = __ffs((int)alike) - 1;
        return Form != GPUCOLL_DETAIL_HASHED || first == lane() ||
                       gpucoll_detail_same_key(gc_read_key(this, i),
                                               gc_read_key(this, i - lane() + first))
                   ? first
                   : lane();
    }

    // A long key is fenced, since another thread may compare with it once its slot has the id.
    GC_DEVICE void store_key(uint64_t i, Word word, uint64_t id) const {
        if (keys_are_words) {
            __stcs(static_cast<Word *>(view.keys) + id, word);
        } else if (Form != GPUCOLL_DETAIL_HASHED) {
#pragma unroll 1
            for (uint32_t k = 0; k < view.key_size; k++, word >>= 8) {
                static_cast<uint8_t *>(view.keys)[id * view.key_size + k] = (uint8_t)word;
            }
        } else if (gc_unit(view.key_size, keys, nullptr) == sizeof(uint4)) {
            const uint32_t quads = view.key_size / sizeof(uint4);
#pragma unroll 1
            for (uint32_t k = 0; k < quads; k++) {
                gc_move_unit(view.keys, id * quads + k, keys, i * quads + k, sizeof(uint4));
            }
        } else {
            gc_put_key(&view, id, gc_batch_key(this, i), gc_is_surrounded(this, i));
        }
        if (Form == GPUCOLL_DETAIL_HASHED) {
            __threadfence();
        }
    }

    GC_DEVICE void put(uint64_t i, uint64_t id, bool is_fresh) const {
        put_id(i, id);
        if (fresh) {
            fresh[i] = is_fresh;
        }
    }

    GC_DEVICE void put_id(uint64_t i, uint64_t id) const {
        if (GC_IS_WIDE_INDEX(ids.type)) {
            __stcs(static_cast<uint64_t *>(ids.data) + i, id);
        } else if (ids.type) {
            __stcs(static_cast<uint32_t *>(ids.data) + i, (uint32_t)id);
        }
    }
};

// The instance of a kernel template for a view's form.
#define GC_FOR_FORM(view, kernel)                                                                  \
    ((view).form == GPUCOLL_DETAIL_NARROW ? kernel<GPUCOLL_DETAIL_NARROW>                          \
     : (view).form == GPUCOLL_DETAIL_WIDE ? kernel<GPUCOLL_DETAIL_WIDE>                            \
                                          : kernel<GPUCOLL_DETAIL_HASHED>)

} // namespace gc
