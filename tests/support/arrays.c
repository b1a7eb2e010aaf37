#include "arrays.h"

#include "random.h"

#include <sanitizer/asan_interface.h>
#include <string.h>
#include <sys/mman.h>

enum { GUARD = 256, MAX_ARRAYS = 512, MAX_HANDLES = 64 };

struct style style;

/* An array has the same offset in every arena. The host's also receives what is downloaded. */
static size_t arena_bytes(enum memory memory) {
    if (memory == PINNED_MEMORY || memory == MANAGED_MEMORY) {
        return 4 << 20;
    }
    return small_sizes ? 64 << 20 : 1 << 30;
}

static const size_t temporary_bytes = (size_t)8 << 30;
static unsigned char *arenas[MEMORIES], *wanted, *temporaries;
static size_t arena_used, temporary_used;

static struct array arrays[MAX_ARRAYS];
static size_t array_count;

static struct {
    gpucoll_texture *texture;
    gpucoll_bitset *set;
} handles[MAX_HANDLES];
static size_t handle_count;

static unsigned char *reserve(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

/* compute-sanitizer sees a read past an array only if the allocation ends there. */
static bool allocated_alone(const struct array *array) {
    return array->memory == DEVICE_MEMORY && small_sizes && !style.repeatable;
}

void start_over(void) {
    if (!wanted) {
        wanted = reserve(arena_bytes(HOST_MEMORY));
        arenas[HOST_MEMORY] = reserve(arena_bytes(HOST_MEMORY));
        temporaries = reserve(temporary_bytes);
    }
    for (size_t i = 0; i < handle_count; i++) {
        gpucoll_texture_destroy(handles[i].texture);
        gpucoll_bitset_destroy(handles[i].set);
    }
    for (struct array *array = arrays; array < arrays + array_count; array++) {
        if (array->zone != arenas[array->memory] + array->offset) {
            device_free(array->zone);
        }
    }
    ASAN_UNPOISON_MEMORY_REGION(arenas[HOST_MEMORY], arena_used);
    handle_count = array_count = arena_used = temporary_used = 0;
    clear_notes();
}

void *temporary(uint64_t count, size_t width) {
    void *memory = temporaries + temporary_used;
    temporary_used += (count * width + 64) / 64 * 64;
    if (temporary_used > temporary_bytes) {
        ck_abort_msg("the test needs too much temporary memory");
    }
    return memset(memory, 0, count * width);
}

void destroy_later(gpucoll_texture *texture, gpucoll_bitset *set) {
    if (handle_count == MAX_HANDLES) {
        ck_abort_msg("the test holds too many handles");
    }
    handles[handle_count].texture = texture;
    handles[handle_count++].set = set;
}

static enum memory pick_memory(size_t end) {
    if (place != ON_MIXED) {
        return place == ON_DEVICE ? DEVICE_MEMORY : HOST_MEMORY;
    }
    if (end <= arena_bytes(PINNED_MEMORY) && one_in(6)) {
        return one_in(3) ? MANAGED_MEMORY : PINNED_MEMORY;
    }
    return one_in(2) ? DEVICE_MEMORY : HOST_MEMORY;
}

static void place_array(struct array *array, size_t bytes) {
    array->offset = arena_used;
    array->zone_bytes = (array->lead + bytes + 2 * (size_t)GUARD - 1) / GUARD * GUARD;
    arena_used += array->zone_bytes;
    if (arena_used > arena_bytes(HOST_MEMORY)) {
        ck_abort_msg("the test's arrays are too large");
    }
    array->memory = pick_memory(arena_used);
    if (allocated_alone(array)) {
        array->zone_bytes = array->lead + larger(bytes, 1);
        array->zone = device_allocate(DEVICE_MEMORY, array->zone_bytes);
        return;
    }
    if (!arenas[array->memory]) {
        arenas[array->memory] = device_allocate(array->memory, arena_bytes(array->memory));
    }
    array->zone = arenas[array->memory] + array->offset;
}

struct array *new_array(const char *name, gpucoll_type type, uint64_t count, const void *elements) {
    static const char *const memory_names[] = {"host", "device", "pinned", "managed"};
    if (array_count == MAX_ARRAYS) {
        ck_abort_msg("the test holds too many arrays");
    }
    size_t width = width_of(type), alignment = is_record(type) ? 1 : width;
    size_t shift = style.plain || one_in(3) ? 0 : pick(40) * alignment;
    struct array *array = &arrays[array_count++];
    *array = (struct array){.name = name, .type = type, .count = count, .lead = GUARD + shift};
    place_array(array, count * width);
    memset(wanted + array->offset, POISON, array->zone_bytes);
    array->want = wanted + array->offset + array->lead;
    array->got = arenas[HOST_MEMORY] + array->offset + array->lead;
    array->span = gpucoll_array(type, array->zone + array->lead, count);
    if (elements) {
        move_elements(type, array->want, 0, elements, 0, count);
    }
    note(" %s=%s%.0zu[%" PRIu64 "]@%s+%zu", name, type_name(type), is_record(type) ? width : 0,
         count, memory_names[array->memory], shift);
    return array;
}

struct array *absent_array(gpucoll_type type, uint64_t count) {
    struct array *array = temporary(1, sizeof *array);
    array->type = type;
    array->count = count;
    array->want = array->got = temporary(count, width_of(type));
    return array;
}

static void copy_memory(bool on_host, void *to, const void *from, size_t bytes) {
    if (bytes && on_host) {
        memmove(to, from, bytes);
    } else if (bytes) {
        device_copy(to, from, bytes, gpucoll_context_stream(ctx));
    }
}

static void upload(const struct array *array) {
    ASAN_UNPOISON_MEMORY_REGION(arenas[HOST_MEMORY] + array->offset, array->zone_bytes);
    copy_memory(array->memory != DEVICE_MEMORY, array->zone, wanted + array->offset,
                array->zone_bytes);
    if (array->memory == HOST_MEMORY) {
        size_t end = array->lead + array->count * width_of(array->type);
        ASAN_POISON_MEMORY_REGION(array->zone, array->lead);
        ASAN_POISON_MEMORY_REGION(array->zone + end, array->zone_bytes - end);
        (void)end;
    }
}

void put_all(struct array *array, const double *values, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        bool wraps = !is_float(array->type) && values[i] < 0;
        put(array, i, from_double(wraps ? GPUCOLL_I64 : array->type, values[i]));
    }
}

struct array *literal(gpucoll_type type, const double *values, uint64_t count) {
    struct array *array = new_array("literal", type, count, NULL);
    put_all(array, values, count);
    upload(array);
    return array;
}

struct array *blank(gpucoll_type type, uint64_t count) {
    struct array *array = new_array("output", type, count, NULL);
    upload(array);
    return array;
}

void *read_span(gpucoll_span span) {
    void *elements = temporary(span.count, width_of(span.type));
    copy_memory(place == ON_CPU, elements, span.data, span.count * width_of(span.type));
    return elements;
}

void write_span(gpucoll_span span, const void *elements) {
    copy_memory(place == ON_CPU, span.data, elements, span.count * width_of(span.type));
}

static bool in_one_piece(void) {
    return place == ON_DEVICE && array_count && !allocated_alone(&arrays[0]);
}

void upload_arrays(void) {
    if (in_one_piece()) {
        copy_memory(false, arenas[DEVICE_MEMORY], wanted, arena_used);
    } else {
        for (size_t i = 0; i < array_count; i++) {
            upload(&arrays[i]);
        }
    }
}

void download_arrays(void) {
    ASAN_UNPOISON_MEMORY_REGION(arenas[HOST_MEMORY], arena_used);
    if (in_one_piece()) {
        copy_memory(false, arenas[HOST_MEMORY], arenas[DEVICE_MEMORY], arena_used);
        return;
    }
    for (const struct array *array = arrays; array < arrays + array_count; array++) {
        if (array->memory != HOST_MEMORY) {
            copy_memory(array->memory != DEVICE_MEMORY, arenas[HOST_MEMORY] + array->offset,
                        array->zone, array->zone_bytes);
        }
    }
}

bool compare_elements(const char *file, int line, const char *name, gpucoll_type type,
                      const void *got, const void *want, uint64_t count) {
    size_t width = width_of(type);
    if (count == 0 || memcmp(got, want, count * width) == 0) {
        return true;
    }
    uint64_t wrong = 0, first = 0, last = 0;
    for (uint64_t i = 0; i < count; i++) {
        if (!same_element(type, got, i, want, i)) {
            first = wrong++ ? first : i;
            last = i;
        }
    }
    if (wrong == 0) {
        return true;
    }
    gpucoll_type shown = is_record(type) ? GPUCOLL_U8 : type;
    uint64_t is = load(shown, (const char *)got + first * width, 0);
    uint64_t should = load(shown, (const char *)want + first * width, 0);
    report(file, line,
           "%s[%" PRIu64 "] is %.10g (%#" PRIx64 "), not %.10g (%#" PRIx64 "); %" PRIu64
           " of %" PRIu64 " differ, the last at %" PRIu64,
           name, first, to_double(shown, is), is, to_double(shown, should), should, wrong, count,
           last);
    return false;
}

static void accept_either_zero(struct array *array) {
    for (uint64_t i = 0; i < array->count; i++) {
        uint64_t got = load(array->type, array->got, i);
        if (!is_true(array->type, got) &&
            !is_true(array->type, load(array->type, array->want, i))) {
            put(array, i, got);
        }
    }
}

void compare_arrays(const char *file, int line) {
    for (struct array *array = arrays; array < arrays + array_count; array++) {
        const unsigned char *got = arenas[HOST_MEMORY] + array->offset;
        const unsigned char *want = wanted + array->offset;
        if (memcmp(got, want, array->zone_bytes) == 0) {
            continue;
        }
        size_t end = array->lead + array->count * width_of(array->type);
        if (memcmp(got, want, array->lead) != 0) {
            report(file, line, "the call wrote before %s", array->name);
        }
        if (memcmp(got + end, want + end, array->zone_bytes - end) != 0) {
            report(file, line, "the call wrote past %s", array->name);
        }
        if (array->either_zero && is_float(array->type)) {
            accept_either_zero(array);
        }
        compare_elements(file, line, array->name, array->type, array->got, array->want,
                         array->count);
    }
}

void expect_holds(const char *file, int line, const char *name, gpucoll_span span,
                  const double *values, uint64_t count) {
    struct array *expected = absent_array(span.type, count);
    put_all(expected, values, count);
    if (check_equal(file, line, name, smaller(span.count, count), count)) {
        compare_elements(file, line, name, span.type, read_span(span), expected->want, count);
    }
}

void expect_same(const char *file, int line, gpucoll_span got, gpucoll_span want) {
    const uint64_t piece = smaller(got.count, 1 << 28);
    gpucoll_span flags = GPUCOLL_NONE;
    OK(gpucoll_array_create(ctx, GPUCOLL_U8, piece, &flags));
    for (uint64_t first = 0; first < got.count; first += piece) {
        uint64_t count = smaller(piece, got.count - first), wrong = count, at = 0;
        gpucoll_span differ = gpucoll_slice(flags, 0, count);
        OK(gpucoll_zip(ctx, gpucoll_slice(want, first, count), GPUCOLL_OP_NE,
                       gpucoll_slice(got, first, count), differ));
        gpucoll_select(ctx, gpucoll_counting(GPUCOLL_U64, &first, NULL, count), differ,
                       gpucoll_array(GPUCOLL_U64, &at, 1), &wrong);
        if (wrong) {
            report(file, line,
                   "element %" PRIu64 " of %" PRIu64 " differs, and at least %" PRIu64 " do", at,
                   got.count, wrong);
            break;
        }
    }
    gpucoll_array_destroy(flags);
}
