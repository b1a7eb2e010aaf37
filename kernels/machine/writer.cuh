// Writes a plan's lists, on the host.
#pragma once

#include "layout.cuh"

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
        for (unsigned p = 0; p < program.ports; p++) {
            append(port_of(p));
            head.scalars |= (uint64_t)((program.port[p].uses & GC_PORT_SCALAR) != 0) << p;
        }
        for (unsigned p = 0; p < room.spans(); p++) {
            loaded |= (uint32_t)((program.port[p].uses & GC_PORT_LOADED) != 0) << p;
            flushed |= (uint32_t)room.is_flushed(p) << p;
        }
        head.loaded = (uint16_t)used;
        lone = write_columns(loaded);
        head.flushed = (uint16_t)used;
        write_columns(flushed);
        head.uniforms = (uint16_t)used;
        memcpy(words + used, room.job.uniforms, program.uniforms * sizeof *words);
        used += program.uniforms;
        head.code = (uint16_t)used;
        write_code(0, program.prologue);
        head.rounds = (uint16_t)used;
        write_code(program.prologue, program.length);
        head.tables = room.tables;
        head.area_bytes = room.area_bytes;
        head.masks = (uint16_t)(room.masks / instruction::UNIT);
    }

  private:
    template <class T> void append(const T &entry) {
        memcpy(words + used, &entry, sizeof entry);
        used += WORDS_OF<T>;
    }

    char *data(unsigned p) const { return static_cast<char *>(room.job.arrays[p].data); }
    uint64_t stride(unsigned p) const { return room.job.arrays[p].step * room.size(p); }

    port port_of(unsigned p) const {
        const gc_port &given = room.program.port[p];
        port result = {};
        result.data = data(p);
        result.stride = stride(p);
        result.count = room.job.arrays[p].count;
        result.uniform = given.uniform;
        result.neutral = gc_fold_neutral(given.fold);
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
        return result;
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
                              (uint16_t)gc_div_up(256, count), (uint8_t)room.size(p), count, p,
                              stride(p) == room.size(p) && is_aligned(data(p))});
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

    void write_code(uint32_t begin, uint32_t end) {
        const gc_instruction *const last = room.program.code + end;
        for (const gc_instruction *i = room.program.code + begin; i < last; i++) {
            instruction written = {};
            const bool loads_next = i + 2 < last && as_prefix(i[1]) & instruction::LOADS;
            const gc_instruction *bearer = i + 1 + loads_next;
            if (as_prefix(*i) & instruction::KEEPS && bearer < last && !names_port(*bearer) &&
                bearer->code != GC_CODE_FETCH_U32) {
                written.code |= as_prefix(*i);
                written.kept = place_of(*i++);
            }
            if (as_prefix(*i) & instruction::LOADS && i + 1 < last) {
                written.code |= as_prefix(*i);
                written.loaded = place_of(*i++);
            }
            const bool is_uniform =
                i->operand_kind == GC_OPERAND_PLACE && i->operand >= GC_FIRST_UNIFORM;
            written.code |= 2 * i->code + is_uniform;
            written.operand = place_of(*i);
            if (names_port(*i)) {
                written.kept = i->index_type << 8 | i->port;
            } else if (i->code == GC_CODE_FETCH_U32) {
                written.operand = i->operand & lone & 0xFFFF;
                written.kept = (i->operand & lone) >> 16;
            }
            append(written.word());
        }
        if (begin < end) {
            append(instruction{}.word());
        }
    }
};

} // namespace gc::machine
