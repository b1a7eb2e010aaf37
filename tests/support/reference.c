#include "reference.h"

#include <math.h>
#include <string.h>

size_t width_of(gpucoll_type type) {
    static const size_t widths[] = {0, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 2, 2};
    return is_record(type) ? type >> 8 : widths[type];
}

const char *type_name(gpucoll_type type) {
    static const char *const names[] = {"none", "U8",  "I8",  "U16", "I16", "U32", "I32",
                                        "U64",  "I64", "F32", "F64", "F16", "BF16"};
    return is_record(type) ? "record" : names[type];
}

static uint64_t wrap(gpucoll_type type, uint64_t value) {
    unsigned spare = 64 - 8 * (unsigned)width_of(type);
    return is_signed(type) ? (uint64_t)((int64_t)(value << spare) >> spare)
                           : value << spare >> spare;
}

uint64_t load(gpucoll_type type, const void *elements, uint64_t i) {
    switch (width_of(type)) {
    case 1: return wrap(type, ((const uint8_t *)elements)[i]);
    case 2: return wrap(type, ((const uint16_t *)elements)[i]);
    case 4: return wrap(type, ((const uint32_t *)elements)[i]);
    default: return ((const uint64_t *)elements)[i];
    }
}

void store(gpucoll_type type, void *elements, uint64_t i, uint64_t value) {
    switch (width_of(type)) {
    case 1: ((uint8_t *)elements)[i] = (uint8_t)value; break;
    case 2: ((uint16_t *)elements)[i] = (uint16_t)value; break;
    case 4: ((uint32_t *)elements)[i] = (uint32_t)value; break;
    default: ((uint64_t *)elements)[i] = value;
    }
}

void move_elements(gpucoll_type type, void *to, uint64_t to_first, const void *from,
                   uint64_t from_first, uint64_t count) {
    size_t width = width_of(type);
    if (count) {
        memcpy((char *)to + to_first * width, (const char *)from + from_first * width,
               count * width);
    }
}

bool same_element(gpucoll_type type, const void *a, uint64_t i, const void *b, uint64_t j) {
    size_t width = width_of(type);
    return memcmp((const char *)a + i * width, (const char *)b + j * width, width) == 0 ||
           (is_float(type) && isnan(to_double(type, load(type, a, i))) &&
            isnan(to_double(type, load(type, b, j))));
}

union number {
    uint64_t bits;
    float f32;
    double f64;
};

static uint64_t float_bits(float value) {
    union number number = {0};
    number.f32 = value;
    return number.bits;
}

/* A half is a sign, an exponent and a fraction. Its magnitude's bits count the numbers from 0 up.
 */
struct half_format {
    int fraction_bits, least_exponent;
    uint64_t infinity;
};

static struct half_format format_of(gpucoll_type type) {
    return type == GPUCOLL_F16 ? (struct half_format){10, -14, 0x7C00}
                               : (struct half_format){7, -126, 0x7F80};
}

static double of_half(gpucoll_type type, uint64_t bits) {
    const struct half_format f = format_of(type);
    const uint64_t rank = bits & 0x7FFF, steps = larger(rank >> f.fraction_bits, 1) - 1;
    const double magnitude = rank > f.infinity ? NAN
                             : rank == f.infinity
                                 ? INFINITY
                                 : ldexp((double)(rank - (steps << f.fraction_bits)),
                                         f.least_exponent + (int)steps - f.fraction_bits);
    return bits & 0x8000 ? -magnitude : magnitude;
}

/* A long double holds any number of the other types exactly. */
static uint64_t to_half(gpucoll_type type, long double value) {
    const struct half_format f = format_of(type);
    const uint64_t sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value)) {
        return sign | f.infinity | (isnan(value) != 0);
    }
    const int exponent =
        value == 0 || ilogbl(value) < f.least_exponent ? f.least_exponent : ilogbl(value);
    const uint64_t units = (uint64_t)rintl(ldexpl(fabsl(value), f.fraction_bits - exponent));
    return sign | smaller(units + ((uint64_t)(exponent - f.least_exponent) << f.fraction_bits),
                          f.infinity);
}

double to_double(gpucoll_type type, uint64_t value) {
    union number number = {value};
    if (is_half(type)) {
        return of_half(type, value);
    }
    if (is_float(type)) {
        return type == GPUCOLL_F32 ? number.f32 : number.f64;
    }
    return is_signed(type) ? (double)(int64_t)value : (double)value;
}

static uint64_t highest(gpucoll_type type) {
    return UINT64_MAX >> (64 - 8 * width_of(type) + is_signed(type));
}

static uint64_t lowest(gpucoll_type type) {
    return is_signed(type) ? ~highest(type) : 0;
}

uint64_t from_double(gpucoll_type type, double value) {
    if (is_half(type)) {
        return to_half(type, value);
    }
    if (is_float(type)) {
        return type == GPUCOLL_F32 ? float_bits((float)value) : (union number){.f64 = value}.bits;
    }
    if (isnan(value)) {
        return 0;
    }
    if (value >= to_double(type, highest(type))) {
        return highest(type);
    }
    if (value <= to_double(type, lowest(type))) {
        return lowest(type);
    }
    return is_signed(type) ? (uint64_t)(int64_t)value : (uint64_t)value;
}

uint64_t convert(gpucoll_type from, uint64_t value, gpucoll_type to) {
    if (!is_float(from) && !is_float(to)) {
        return wrap(to, value);
    }
    /* Going through a double would round a 64-bit integer twice. */
    if (!is_float(from) && is_half(to)) {
        return to_half(to, is_signed(from) ? (long double)(int64_t)value : (long double)value);
    }
    if (!is_float(from) && to == GPUCOLL_F32) {
        return float_bits(is_signed(from) ? (float)(int64_t)value : (float)value);
    }
    return from_double(to, to_double(from, value));
}

bool is_true(gpucoll_type type, uint64_t value) {
    return is_float(type) ? to_double(type, value) != 0 : value != 0;
}

bool takes_op(gpucoll_type type, gpucoll_op op) {
    bool integers_only = (op >= GPUCOLL_OP_AND && op <= GPUCOLL_OP_ANDNOT) ||
                         (op >= GPUCOLL_OP_MOD && op <= GPUCOLL_OP_SHR) ||
                         op == GPUCOLL_OP_POPCOUNT;
    return !(is_float(type) && integers_only);
}

bool takes_operand(gpucoll_type type, gpucoll_op op, uint64_t operand) {
    if (op == GPUCOLL_OP_DIV || op == GPUCOLL_OP_MOD) {
        return is_float(type) || operand != 0;
    }
    return (op != GPUCOLL_OP_SHL && op != GPUCOLL_OP_SHR) || operand < 8 * width_of(type);
}

static bool compare(gpucoll_op op, bool less, bool equal, bool greater) {
    switch (op) {
    case GPUCOLL_OP_EQ: return equal;
    case GPUCOLL_OP_NE: return !equal;
    case GPUCOLL_OP_LT: return less;
    case GPUCOLL_OP_LE: return less || equal;
    case GPUCOLL_OP_GT: return greater;
    default: return greater || equal;
    }
}

/* A double holds enough bits that one operation on floats rounds as it would in a float. */
static double apply_float(double a, gpucoll_op op, double b) {
    switch (op) {
    case GPUCOLL_OP_ADD: return a + b;
    case GPUCOLL_OP_MUL: return a * b;
    case GPUCOLL_OP_MIN: return isnan(a) || a < b ? a : b;
    case GPUCOLL_OP_MAX: return isnan(a) || a > b ? a : b;
    case GPUCOLL_OP_SUB: return a - b;
    case GPUCOLL_OP_DIV: return a / b;
    case GPUCOLL_OP_NEG: return -a;
    case GPUCOLL_OP_ABS: return fabs(a);
    default: return a * a;
    }
}

static uint64_t divide(gpucoll_type type, uint64_t a, uint64_t b) {
    if (!is_signed(type)) {
        return a / b;
    }
    return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t apply_integer(gpucoll_type type, uint64_t a, gpucoll_op op, uint64_t b) {
    bool less = is_signed(type) ? (int64_t)a < (int64_t)b : a < b;
    switch (op) {
    case GPUCOLL_OP_ADD: return a + b;
    case GPUCOLL_OP_MUL: return a * b;
    case GPUCOLL_OP_MIN: return less ? a : b;
    case GPUCOLL_OP_MAX: return less ? b : a;
    case GPUCOLL_OP_AND: return a & b;
    case GPUCOLL_OP_OR: return a | b;
    case GPUCOLL_OP_XOR: return a ^ b;
    case GPUCOLL_OP_ANDNOT: return a & ~b;
    case GPUCOLL_OP_SUB: return a - b;
    case GPUCOLL_OP_DIV: return divide(type, a, b);
    case GPUCOLL_OP_MOD: return a - divide(type, a, b) * b;
    case GPUCOLL_OP_SHL: return a << b;
    case GPUCOLL_OP_SHR: return is_negative(type, a) ? ~(~a >> b) : a >> b;
    case GPUCOLL_OP_NEG: return 0 - a;
    case GPUCOLL_OP_ABS: return is_negative(type, a) ? 0 - a : a;
    case GPUCOLL_OP_SQUARE: return a * a;
    case GPUCOLL_OP_POPCOUNT: return (uint64_t)__builtin_popcountll(a << (64 - 8 * width_of(type)));
    default: return compare(op, less, a == b, !less && a != b);
    }
}

uint64_t apply(gpucoll_type type, uint64_t a, gpucoll_op op, uint64_t b) {
    if (!is_float(type)) {
        return takes_operand(type, op, b) ? wrap(type, apply_integer(type, a, op, b)) : 0;
    }
    double x = to_double(type, a), y = to_double(type, b);
    if (is_comparison(op)) {
        return compare(op, (x < y), x == y, (x > y));
    }
    return from_double(type, apply_float(x, op, y));
}

uint64_t identity(gpucoll_type type, gpucoll_op op) {
    switch (op) {
    case GPUCOLL_OP_MUL: return from_double(type, 1);
    case GPUCOLL_OP_MIN: return from_double(type, INFINITY);
    case GPUCOLL_OP_MAX: return from_double(type, -INFINITY);
    case GPUCOLL_OP_AND: return wrap(type, UINT64_MAX);
    default: return 0;
    }
}

uint64_t bounded(gpucoll_type type, uint64_t index, uint64_t length, gpucoll_bounds bounds) {
    if (index < length) {
        return index;
    }
    if (length == 0 || bounds == GPUCOLL_BOUNDS_REPORT || bounds == GPUCOLL_BOUNDS_ZERO) {
        return NO_INDEX;
    }
    if (bounds == GPUCOLL_BOUNDS_CLAMP) {
        return is_negative(type, index) ? 0 : length - 1;
    }
    return is_negative(type, index) ? length - 1 - ~index % length : index % length;
}
