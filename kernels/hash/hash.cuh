// The launchers of this family, and what their kernels share.
#pragma once

#include "common/base.cuh"
#include "launch.cuh"
#include "ops/jobs/hash.h"
#include <type_traits>

namespace gc {

GC_HASH_OPERATIONS(GC_LAUNCHER)

// A job whose form the compiler knows. The batch is streamed, to leave the cache to the table.
template <uint32_t Form> struct formed_job : gc_hash_job {
    using Word = std::conditional_t<Form == GPUCOLL_DETAIL_NARROW, uint32_t, uint64_t>;

    bool keys_are_words;

    GC_DEVICE explicit formed_job(const gc_hash_job &job)
        : gc_hash_job(job),
          keys_are_words(Form != GPUCOLL_DETAIL_HASHED && job.view.key_size == sizeof(Word) &&
                         is_aligned(job.keys, sizeof(Word))) {
        view.form = Form;
    }

    GC_DEVICE Word word(uint64_t i) const {
        return keys_are_words ? __ldcs(static_cast<const Word *>(keys) + i)
                              : (Word)gpucoll_detail_word_of(&view, gc_batch_key(this, i));
    }

    GC_DEVICE gpucoll_detail_probe probe(uint64_t i, Word word) const {
        return gpucoll_detail_start_probe(&view, gc_batch_key(this, i), word);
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
#define GC_FOR_FORM(view, kernel, ...)                                                             \
    ((view).form == GPUCOLL_DETAIL_NARROW ? kernel<GPUCOLL_DETAIL_NARROW, ##__VA_ARGS__>           \
     : (view).form == GPUCOLL_DETAIL_WIDE ? kernel<GPUCOLL_DETAIL_WIDE, ##__VA_ARGS__>             \
                                          : kernel<GPUCOLL_DETAIL_HASHED, ##__VA_ARGS__>)

} // namespace gc
