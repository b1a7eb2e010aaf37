/* The macros that take types or lists, as C and as C++. With -DUNTYPED this must not compile. */
#include <gpucoll/gpucoll.h>
#include <stdbool.h>
#include <stdio.h>

struct hit {
    float x, y, z;
};
enum side { LEFT = -1, RIGHT };
typedef float row[5];

static int failures;

static void expect(int line, gpucoll_span span, gpucoll_type type, const void *data) {
    if (span.type != type || span.data != data || span.count != 2) {
        printf("line %d: type %u, not %u\n", line, span.type, type);
        failures++;
    }
}

#define EXPECT_TYPE(T, type)                                                                       \
    do {                                                                                           \
        static T values[2];                                                                        \
        expect(__LINE__, GPUCOLL_ARRAY(values, 2), type, values);                                  \
        expect(__LINE__, GPUCOLL_ARRAY((const T *)values, 2), type, values);                       \
    } while (0)

int main(void) {
    EXPECT_TYPE(bool, GPUCOLL_U8);
    EXPECT_TYPE(uint8_t, GPUCOLL_U8);
    EXPECT_TYPE(int8_t, GPUCOLL_I8);
    EXPECT_TYPE(uint16_t, GPUCOLL_U16);
    EXPECT_TYPE(int16_t, GPUCOLL_I16);
    EXPECT_TYPE(uint32_t, GPUCOLL_U32);
    EXPECT_TYPE(int32_t, GPUCOLL_I32);
    EXPECT_TYPE(uint64_t, GPUCOLL_U64);
    EXPECT_TYPE(int64_t, GPUCOLL_I64);
    EXPECT_TYPE(long long, GPUCOLL_I64);
    EXPECT_TYPE(unsigned long long, GPUCOLL_U64);
    EXPECT_TYPE(size_t, GPUCOLL_U64);
    EXPECT_TYPE(float, GPUCOLL_F32);
    EXPECT_TYPE(double, GPUCOLL_F64);
    EXPECT_TYPE(enum side, GPUCOLL_I32);
    EXPECT_TYPE(struct hit, GPUCOLL_RECORD(12));
    EXPECT_TYPE(row, GPUCOLL_RECORD(20));

    static double numbers[3];
    double *next = numbers;
    expect(__LINE__, GPUCOLL_ARRAY(next++, 2), GPUCOLL_F64, numbers);
    failures += next != numbers + 1;

    struct hit hits[2] = {{1, 2, 3}, {4, 5, 6}};
    const struct hit *fixed = hits;
    const double scale = 2;
    gpucoll_context *ctx = NULL;
    expect(__LINE__, GPUCOLL_FIELD(fixed, y, 2), GPUCOLL_F32, &hits[0].y);
    failures += GPUCOLL_VALUE(scale).type != GPUCOLL_F64 || GPUCOLL_VALUE(hits[0].x).count != 1;
    failures += gpucoll_context_create(GPUCOLL_BACKEND_CPU, 0, &ctx) ||
                GPUCOLL_FOR_EACH(ctx, 2, "z[i] = scale * x[i]", {"x", GPUCOLL_FIELD(fixed, x, 2)},
                                 {"z", GPUCOLL_FIELD(hits, z, 2)}, {"scale", GPUCOLL_VALUE(scale)});
    failures += hits[0].z != 2 || hits[1].z != 8 || hits[1].y != 5;
    gpucoll_context_destroy(ctx);
#ifdef UNTYPED
    (void)GPUCOLL_ARRAY((void *)numbers, 2);
#endif
    return failures;
}
