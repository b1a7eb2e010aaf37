// Lays a program out in shared memory, on the host. Each warp has an area: its uniforms, its masks,
// a tile of each column that it holds, and one of each temporary. The block's tables follow.
#pragma once

#include "plan.cuh"

namespace gc::machine {

struct layout {
    // Lanes that move the members of a struct then meet in few banks.
    static constexpr uint32_t SKEW_BYTES = 32;
    static constexpr uint32_t MASK_BYTES = 32 * sizeof(uint16_t);

    const gc_machine_job &job;
    const gc_program &program = *job.program;
    unsigned tile = 0;
    unsigned warps = 0;
    uint32_t held = 0; // the columns that have a place
    uint32_t totals = 0;
    uint32_t ordered = 0;
    uint64_t flushed_bytes = 0; // of L2, for each round
    uint32_t masks = 0;
    uint32_t narrow = 0;
    uint32_t wide = 0;
    uint32_t area_bytes = 0;
    uint32_t block_bytes = 0;
    uint32_t tables = 0;
    uint32_t place[GC_MAX_COLUMNS] = {};
    uint8_t copy_bits[GC_MAX_COLUMNS] = {};

    unsigned spans() const { return (unsigned)gc_min(program.ports, GC_MAX_COLUMNS); }
    uint32_t size(unsigned p) const { return gc_size(program.port[p].type); }

    // A member that every round stores goes through the area, and on with its neighbours.
    bool is_flushed(unsigned p) const {
        return program.port[p].uses & GC_PORT_ALWAYS_STORED && job.arrays[p].step != 1;
    }

    explicit layout(const gc_machine_job &job) : job(job) {
        uint32_t stored = 0;
        for (unsigned p = 0; p < spans(); p++) {
            const gc_port &port = program.port[p];
            held |= (uint32_t)(port.uses & (GC_PORT_LOADED | GC_PORT_REREAD) || is_flushed(p)) << p;
            stored |= (uint32_t)((port.uses & GC_PORT_ALWAYS_STORED) != 0) << p;
            totals |= (uint32_t)((port.uses & GC_PORT_TOTAL) != 0) << p;
            if (is_flushed(p)) {
                flushed_bytes =
                    gc_max(flushed_bytes, gc_min(job.arrays[p].step * size(p), 2 * SECTOR_BYTES));
            }
            ordered |= (uint32_t)gc_is_ordered_total(&port) << p;
        }
        // The grid follows from the layout, and a sum's bits must not depend on a stride.
        held |= ordered ? stored : 0;
        flushed_bytes = ordered ? 0 : flushed_bytes;
    }

    // At most.
    unsigned words() const {
        unsigned columns = 0;
        for (unsigned p = 0; p < spans(); p++) {
            columns += ((program.port[p].uses & GC_PORT_LOADED) != 0) + is_flushed(p);
        }
        return program.ports * WORDS_OF<port> + columns * WORDS_OF<column> + program.uniforms +
               program.length + 2;
    }

    void lay_out_area(unsigned rounds) {
        tile = 32 * rounds;
        masks = program.uniforms * sizeof(uint64_t);
        narrow = round_up(masks + program.masks * MASK_BYTES);
        wide = narrow + program.narrow * tile * 4;
        area_bytes = wide + program.wide * tile * 8;
        for (uint32_t rest = held; rest; rest &= rest - 1) {
            const unsigned p = __builtin_ctz(rest);
            place[p] = area_bytes;
            area_bytes += tile * size(p) + (ordered || job.arrays[p].step != 1 ? SKEW_BYTES : 0);
        }
        area_bytes = round_up(area_bytes);
    }

    // The totals with an index share `table_bytes` for each warp. A table has to be filled and
    // folded, so it has no more cells than a block has rounds.
    void lay_out_block(unsigned warp_count, uint32_t table_bytes, uint64_t block_rounds) {
        warps = warp_count;
        block_bytes = warps * area_bytes;
        tables = 0;
        unsigned indexed = 0;
        for (uint32_t rest = totals; rest; rest &= rest - 1) {
            indexed += (program.port[__builtin_ctz(rest)].uses & GC_PORT_SCATTERED) != 0;
        }
        for (uint32_t rest = totals; rest; rest &= rest - 1) {
            const unsigned p = __builtin_ctz(rest);
            const uint64_t count = job.arrays[p].count;
            uint64_t copies = 32 * warps;
            if (program.port[p].uses & GC_PORT_SCATTERED) {
                const uint64_t cells =
                    gc_min(warps * table_bytes / indexed / size(p), block_rounds * 2);
                copies = count ? gc_min(copies, cells / count) : 0;
            }
            if (copies) {
                tables |= 1U << p;
                copy_bits[p] = (uint8_t)gc_top_bit(copies);
                place[p] = block_bytes;
                block_bytes += round_up((uint32_t)count * size(p) << copy_bits[p]);
            }
        }
    }

    uint32_t offset_of(uint32_t operand) const {
        return operand < GC_FIRST_NARROW    ? place[operand]
               : operand < GC_FIRST_WIDE    ? narrow + (operand - GC_FIRST_NARROW) * tile * 4
               : operand < GC_FIRST_UNIFORM ? wide + (operand - GC_FIRST_WIDE) * tile * 8
                                            : (operand - GC_FIRST_UNIFORM) * 8;
    }

  private:
    static uint32_t round_up(uint32_t bytes) {
        return (bytes + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
    }
};

} // namespace gc::machine
