/* GPUCOLL_ARRAY, as C and as C++. With -DUNTYPED this must not compile. */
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
#ifdef UNTYPED
    (void)GPUCOLL_ARRAY((void *)numbers, 2);
#endif
    return failures;
}
