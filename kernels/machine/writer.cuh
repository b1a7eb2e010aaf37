// Writes a plan's lists, on the host.
#pragma once

#include "layout.cuh"
#include <new>

namespace gc::machine {

struct writer {
    // More would leave lanes idle.
    static constexpr unsigned MOST_MEMBERS = 8;

    const layout &room;
    header &head;
    uint64_t *words;
    unsigned used = 0;
    uint32_t lone = 0; // the loaded columns that a FETCH can load

    void write() {
        const gc_program &program = room.program;
        uint32_t loaded = 0;
        uint32_t flushed = 0;
        uint32_t in_quads = 0;
        for (unsigned p = 0; p < program.ports; p++) {
            write_port(p);
            head.scalars |= (uint64_t)((program.port[p].uses & GC_PORT_SCALAR) != 0) << p;
        }
        for (unsigned p = 0; p < room.spans(); p++) {
            loaded |= (uint32_t)((program.port[p].uses & GC_PORT_LOADED) != 0) << p;
            flushed |= (uint32_t)room.is_flushed(p) << p;
            in_quads |= (uint32_t)(stride(p) == room.size(p) && is_aligned(data(p))) << p;
        }
        head.loaded = (uint16_t)used;
        lone = write_columns(loaded & in_quads);
        head.strided = (uint16_t)used;
        lone |= write_columns(loaded & ~in_quads);
        head.flushed = (uint16_t)used;
        write_columns(flushed);
        head.uniforms = (uint16_t)used;
        memcpy(words + used, room.job.uniforms, program.uniforms * sizeof *words);
        used += program.uniforms;
        head.code = (uint16_t)used;
        write_code(0, program.prologue);
        head.rounds = (uint16_t)used;
        write_code(program.prologue, program.length);
        head.leaves = !room.tables && has_one_turn();
        if (head.leaves && !flushed) {
            words[used - 1] |= instruction::LEAVE;
        }
        write_tables();
        head.length = room.job.length;
        head.bound = head.length.bound;
        head.is_live = gc_is_live(&head.length);
        head.warps = (uint8_t)room.warps;
        head.area_bytes = room.area_bytes;
        head.masks = (uint16_t)(room.masks / instruction::UNIT);
    }

  private:
    template <class T> T &append(const T &entry = {}) {
        used += WORDS_OF<T>;
        return *new (words + used - WORDS_OF<T>) T(entry);
    }

    // Whether no warp has a second tile.
    bool has_one_turn() const { return room.job.length.bound <= head.leap; }

    char *data(unsigned p) const { return static_cast<char *>(room.job.arrays[p].data); }
    uint64_t stride(unsigned p) const { return room.job.arrays[p].step * room.size(p); }

    void write_port(unsigned p) {
        const gc_port &given = room.program.port[p];
        port &result = append<port>();
        result.data = data(p);
        result.stride = stride(p);
        result.count = room.job.arrays[p].count;
        result.uniform = given.uniform;
        result.neutral = gc_fold_neutral(given.fold);
        result.neutral =
            room.size(p) == 4 ? (uint32_t)result.neutral * 0x100000001U : result.neutral;
        result.fold = given.fold;
        result.fault_bit = (uint8_t)__builtin_ffs((int)room.job.arrays[p].fault);
        result.size = room.size(p);
        if (p < GC_MAX_COLUMNS) {
            const bool is_flushed = room.is_flushed(p);
            const bool in_pairs = stride(p) == room.size(p) && is_aligned(data(p), 2 * stride(p));
            result.place = room.place[p];
            result.copy_bits = room.copy_bits[p];
            result.traits = (is_flushed || given.uses & GC_PORT_REREAD) * port::STORES_TO_AREA |
                            !is_flushed * port::STORES_TO_ARRAY | in_pairs * port::IN_PAIRS |
                            (room.tables >> p & 1) * port::HAS_TABLE |
                            (room.ordered >> p & 1) * port::IS_ORDERED;
        }
    }

    void write_tables() {
        for (uint32_t rest = room.tables; rest; rest &= rest - 1) {
            head.table_port[head.tables++] = (uint8_t)__builtin_ctz(rest);
        }
        if (head.tables && head.tables < room.warps) {
            head.table_warp_bits = (uint8_t)gc_top_bit(room.warps / head.tables);
        }
    }

    bool are_members(unsigned p, unsigned q) const {
        const uint64_t distance = data(p) < data(q) ? data(q) - data(p) : data(p) - data(q);
        return p == q || (room.size(p) == room.size(q) && stride(p) == stride(q) &&
                          stride(p) != room.size(p) && distance < stride(p));
    }

    // Returns those of 4 or 8 bytes that move alone.
    uint32_t write_columns(uint32_t columns) {
        uint32_t alone = 0;
        while (columns) {
            const unsigned first = __builtin_ctz(columns);
            uint32_t members = 0;
            for (uint32_t rest = columns; rest && gc_popcount(members) < MOST_MEMBERS;
                 rest &= rest - 1) {
                members |= are_members(first, __builtin_ctz(rest)) ? rest & -rest : 0;
            }
            columns &= ~members;
            const auto count = (uint8_t)gc_popcount(members);
            alone |= count == 1 && room.size(first) >= 4 ? members : 0;
            for (; members; members &= members - 1) {
                const auto p = (uint8_t)__builtin_ctz(members);
                append(column{data(p), stride(p), (uint16_t)(room.place[p] / instruction::UNIT),
                              (uint16_t)gc_div_up(256, count), (uint8_t)room.size(p), count, p});
            }
        }
        return alone;
    }

    static bool names_port(const gc_instruction &i) {
        return i.code >= GC_CODE_GATHER_U8 && i.code <= GC_CODE_INSIDE_U64;
    }

    // The flags with which the next instruction can do this one's work, or 0.
    static unsigned as_prefix(const gc_instruction &i) {
        switch (i.operand < GC_FIRST_UNIFORM ? i.code : 0) {
        case GC_CODE_KEEP_U32: return instruction::KEEPS;
        case GC_CODE_KEEP_U64: return instruction::KEEPS | instruction::KEEPS_WIDE;
        case GC_CODE_LOAD_U32: return instruction::LOADS;
        case GC_CODE_LOAD_U64: return instruction::LOADS | instruction::LOADS_WIDE;
        default: return 0;
        }
    }

    uint32_t place_of(const gc_instruction &i) const {
        const uint32_t offset = i.operand_kind == GC_OPERAND_PLACE ? room.offset_of(i.operand)
                                : i.operand_kind == GC_OPERAND_MASK
                                    ? room.masks + i.operand * layout::MASK_BYTES
                                    : 0;
        return offset / instruction::UNIT;
    }

    // Past the end lies GC_NO_CODE. Where every round stores a member, keeping it does as well.
    gc_instruction instruction_at(uint32_t at, uint32_t end) const {
        gc_instruction i = at < end ? room.program.code[at] : gc_instruction{};
        if ((i.code == GC_CODE_STORE_U32 || i.code == GC_CODE_STORE_U64) && i.is_unconditional &&
            room.is_flushed(i.port)) {
            i.code = i.code == GC_CODE_STORE_U32 ? GC_CODE_KEEP_U32 : GC_CODE_KEEP_U64;
            i.operand_kind = GC_OPERAND_PLACE;
            i.operand = i.port;
        }
        return i;
    }

    void write_code(uint32_t begin, uint32_t end) {
        for (uint32_t at = begin; at <= end && begin < end; at++) {
            instruction written = {};
            gc_instruction i = instruction_at(at, end);
            if (i.code == GC_CODE_FETCH_U32 && has_one_turn()) {
                continue;
            }
            if (i.code == GC_CODE_RESTORE_U32 && i.operand == 0) {
                written.code |= instruction::RESTORES;
                i = instruction_at(++at, end);
            }
            if (as_prefix(i) & instruction::KEEPS) {
                const gc_instruction next = instruction_at(at + 1, end);
                const gc_instruction bearer =
                    as_prefix(next) & instruction::LOADS ? instruction_at(at + 2, end) : next;
                if (!names_port(bearer) && bearer.code != GC_CODE_FETCH_U32) {
                    written.code |= as_prefix(i);
                    written.kept = place_of(i);
                    i = instruction_at(++at, end);
                }
            }
            if (as_prefix(i) & instruction::LOADS) {
                written.code |= as_prefix(i);
                written.loaded = place_of(i);
                i = instruction_at(++at, end);
            }
            const bool is_uniform =
                i.operand_kind == GC_OPERAND_PLACE && i.operand >= GC_FIRST_UNIFORM;
            written.code |= 2 * i.code + is_uniform;
            written.operand = place_of(i);
            if (i.code == GC_CODE_TOTAL_U32) {
                written.operand = room.place[i.port] / instruction::UNIT;
                written.kept = room.program.port[i.port].fold;
            } else if (names_port(i)) {
                written.kept = (i.code == GC_CODE_SCATTER_U32 ? i.index_type << 8 : 0) | i.port;
            } else if (i.code == GC_CODE_FETCH_U32) {
                written.operand = i.operand & lone & 0xFFFF;
                written.kept = (i.operand & lone) >> 16;
            }
            append(written.word());
        }
    }
};

} // namespace gc::machine
