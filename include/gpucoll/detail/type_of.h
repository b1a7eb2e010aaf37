/* The gpucoll_type that a pointer points to. Include <gpucoll/span.h>. */
#ifndef GPUCOLL_DETAIL_TYPE_OF_H
#define GPUCOLL_DETAIL_TYPE_OF_H

/* By size and sign, since those of `char` and `long` depend on the platform. */
#define GPUCOLL_DETAIL_INTEGER(T)                                                                  \
    ((T)-1 > (T)0 ? GPUCOLL_DETAIL_SIZED(T, GPUCOLL_U8, GPUCOLL_U16, GPUCOLL_U32, GPUCOLL_U64)     \
                  : GPUCOLL_DETAIL_SIZED(T, GPUCOLL_I8, GPUCOLL_I16, GPUCOLL_I32, GPUCOLL_I64))
#define GPUCOLL_DETAIL_SIZED(T, one, two, four, eight)                                             \
    (sizeof(T) == 1 ? (one) : sizeof(T) == 2 ? (two) : sizeof(T) == 4 ? (four) : (eight))

#ifdef __cplusplus

/* A program may include the headers inside extern "C". */
extern "C++" {
#include <type_traits>

/* An enum is its underlying integer, as in C. */
template <class T, bool = std::is_enum<T>::value> struct gpucoll_detail_integer_of {
    typedef
        typename std::conditional<std::is_integral<T>::value && sizeof(T) <= 8, T, void>::type type;
};
template <class T> struct gpucoll_detail_integer_of<T, true> {
    typedef typename std::underlying_type<T>::type type;
};

template <class T, class Integer = typename gpucoll_detail_integer_of<T>::type>
struct gpucoll_detail_type {
    static const gpucoll_type value = GPUCOLL_DETAIL_INTEGER(Integer);
};
template <class T> struct gpucoll_detail_type<T, void> {
    static const gpucoll_type value = std::is_same<T, float>::value    ? (gpucoll_type)GPUCOLL_F32
                                      : std::is_same<T, double>::value ? (gpucoll_type)GPUCOLL_F64
                                                                       : GPUCOLL_RECORD(sizeof(T));
};
}

#define GPUCOLL_DETAIL_TYPE_OF(pointer)                                                            \
    (gpucoll_detail_type<typename std::remove_cv<                                                  \
         typename std::remove_reference<decltype(*(pointer))>::type>::type>::value)

#else

/* clang-format off */
#define GPUCOLL_DETAIL_TYPE_OF(pointer)                                                            \
    _Generic(&*(pointer), void *: (void)0, const void *: (void)0, default: _Generic(*(pointer),    \
        _Bool: GPUCOLL_U8,                                                                         \
        char: GPUCOLL_DETAIL_INTEGER(char),                                                        \
        signed char: GPUCOLL_I8,                                                                   \
        unsigned char: GPUCOLL_U8,                                                                 \
        short: GPUCOLL_I16,                                                                        \
        unsigned short: GPUCOLL_U16,                                                               \
        int: GPUCOLL_I32,                                                                          \
        unsigned: GPUCOLL_U32,                                                                     \
        long: GPUCOLL_DETAIL_INTEGER(long),                                                        \
        unsigned long: GPUCOLL_DETAIL_INTEGER(unsigned long),                                      \
        long long: GPUCOLL_I64,                                                                    \
        unsigned long long: GPUCOLL_U64,                                                           \
        float: GPUCOLL_F32,                                                                        \
        double: GPUCOLL_F64,                                                                       \
        default: GPUCOLL_RECORD(sizeof *(pointer))))
/* clang-format on */

#endif
#endif
