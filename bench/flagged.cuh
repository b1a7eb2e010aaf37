// The input that select and push_batch share: values, of which a random share is flagged.
#pragma once

#include "harness.cuh"
#include "peers.cuh"

inline void fill_flags(const buffer<u8> &flags, double density) {
    fill(flags.data(), flags.size(), [=] __device__(u64 i) { return chosen_at(i, density); });
}

class flagged_values {
  public:
    buffer<u32> values;
    buffer<u8> flags;

    flagged_values(const layout &at, double density)
        : values(at.room, at.input_skew), flags(at.room, at.input_skew), expected_(at.count),
          selected_(1) {
        fill_random(values);
        fill_flags(flags, density);
        select();
    }
    void select() const {
        cub_select(values.data(), flags.data(), expected_.data(), selected_.data(),
                   expected_.size());
    }
    // A value whose flag is clear need not be read.
    double bytes() const { return double(expected_.size()) + 8.0 * selected_.at(0); }
    bool selected_in(const u32 *out, u64 count) const {
        return equal("the count", count, selected_.at(0)) && same(out, expected_.data(), count);
    }

  private:
    buffer<u32> expected_, selected_;
};
