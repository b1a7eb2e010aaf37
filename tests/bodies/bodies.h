/* Random loop bodies, each as text and as the C compiler built that text. See generate.py. */
#ifndef TESTS_BODIES_H
#define TESTS_BODIES_H

#include <gpucoll/gpucoll.h>

enum { TABLE_LENGTH = 64, MOST_VARIABLES = 32 };

enum role {
    COLUMN, /* an element for each round */
    TABLE,  /* TABLE_LENGTH elements */
    VALUE,  /* one element, which is only read */
    TOTAL   /* one element */
};

struct variable {
    const char *name;
    gpucoll_type type;
    enum role role;
};

struct body {
    const char *text;
    void (*run)(int64_t n, void **data); /* takes the elements of each variable */
    size_t variables;
    struct variable variable[MOST_VARIABLES];
};

extern const struct body bodies[];
extern const size_t body_count;

#endif
