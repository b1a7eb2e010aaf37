// A program as the kernel takes it: in its parameters, with every place turned into an offset in
// shared memory.
#pragma once

#include "common/zeros.cuh"
#include "ops/jobs/machine.h"

namespace gc::machine {

// A jump takes far longer than the work of a simple step. So an instruction may first keep the
// running value, load another, and make all rounds active again.
struct instruction {
    enum {
        CODE = 511,
        KEEPS = 512,
        KEEPS_WIDE = 1024,
        LOADS = 2048,
        LOADS_WIDE = 4096,
        RESTORES = 8192,
        PREFIXES = KEEPS | LOADS | RESTORES
    };
    // Stands for the last GC_NO_CODE where a warp has nothing more to do. The way to the kernel's
    // end leaps over much code, and would miss the instruction cache for a quarter of a short
    // loop's time.
    static constexpr unsigned LEAVE = CODE;
    // Places are offsets in the warp's area, in these units.
    static constexpr unsigned UNIT = 8;

    // Each has 16 bits. The code is twice the program's, and 1 more if the operand is a uniform,
    // and the flags lie above it.
    uint32_t code;
    uint32_t operand;
    // A step that names a port has it here instead, with any type of index above it, and keeps
    // nothing. A TOTAL has its fold there, and its table's place in the block's memory as
    // `operand`. A FETCH has its set of columns in this and in `operand`.
    uint32_t kept;
    uint32_t loaded;

    uint64_t word() const { return (uint64_t)(loaded << 16 | kept) << 32 | operand << 16 | code; }

    static GC_DEVICE instruction of(uint64_t word) {
        const auto lower = (uint32_t)word;
        const auto upper = (uint32_t)(word >> 32);
        return {lower & 0xFFFF, lower >> 16, upper & 0xFFFF, upper >> 16};
    }

    GC_DEVICE unsigned port() const { return kept % 256; }
    GC_DEVICE gpucoll_type index_type() const { return kept / 256; }
    GC_DEVICE unsigned fold() const { return kept; }
    GC_DEVICE uint32_t columns() const { return kept << 16 | operand; }
};
static_assert(2 * GC_CODE_COUNT <= instruction::CODE, "a code would reach the flags");

struct alignas(8) port {
    enum { STORES_TO_AREA = 1, STORES_TO_ARRAY = 2, IN_PAIRS = 4, HAS_TABLE = 8, IS_ORDERED = 16 };

    char *data;
    uint64_t stride;
    uint64_t count;
    uint64_t neutral;    // of a total, twice if it has 4 bytes
    uint32_t place : 20; // of its column in a warp's area, or of its table in the block's memory
    uint32_t uniform : 12;
    uint8_t size : 4;
    uint8_t copy_bits : 4; // a table holds each element 2^copy_bits times
    uint8_t fold;
    uint8_t fault_bit; // counted from 1
    uint8_t traits;

    GC_DEVICE gc_fault fault() const { return (1U << fault_bit) / 2; }
};

// Neighbouring members of a struct move together, so that each sector is touched once. The first
// of them says how many they are.
struct alignas(8) column {
    char *data;
    uint64_t stride;
    uint16_t place; // in an instruction's units
    uint16_t share; // 256 / members, rounded up, which divides a lane's number exactly
    uint8_t size;
    uint8_t members;
    uint8_t port;
};

// What every loop reads comes first, and fits one line of the constant cache.
struct header {
    uint64_t bound;   // of `length`
    uint64_t scalars; // a set of ports
    uint32_t leap;    // from a warp's tile to its next, in rounds
    uint32_t area_bytes;
    uint32_t scout_place; // of its area and its tables, in the block's memory
    // Where each list starts among the words. The ports start at 0.
    uint16_t loaded; // first the columns that can move 16 bytes at a time
    uint16_t strided;
    uint16_t flushed;
    uint16_t uniforms;
    uint16_t code;
    uint16_t rounds;
    uint16_t masks; // a place in the area, which starts with the uniforms
    bool is_live;
    bool leaves; // a warp has nothing to do after its first tile
    uint8_t warps;
    uint8_t tables;
    uint8_t table_warp_bits; // so many warps open and close a table together
    uint8_t table_port[GC_MAX_COLUMNS];
    zeros memory;       // a count of the blocks that have ended
    uint64_t *partials; // for each ordered total, the blocks' parts
    gc_length length;
    gc_faults faults;
};

template <int N> constexpr bool HAS_SCOUTS = N == tuning::machine_few_rounds;

// A launch takes longer with more parameters, so they come in several sizes.
template <int Words> struct plan {
    header head;
    uint64_t words[Words];
};

template <class T> constexpr unsigned WORDS_OF = sizeof(T) / sizeof(uint64_t);

// A column may be both loaded and flushed. The prologue and the rounds each end in GC_NO_CODE.
constexpr int MOST_WORDS =
    GC_MAX_PORTS * WORDS_OF<port> + 2 * GC_MAX_COLUMNS * WORDS_OF<column> + GC_MAX_INSTRUCTIONS + 2;
static_assert(sizeof(plan<MOST_WORDS>) <= 32764, "that is all that a kernel can take");

} // namespace gc::machine
