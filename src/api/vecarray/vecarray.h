#ifndef GC_API_VECARRAY_VECARRAY_H
#define GC_API_VECARRAY_VECARRAY_H

#include "api/shared/vectors.h"
#include <gpucoll/view.h>

struct gpucoll_vecarray {
    gc_vectors self;
};

gpucoll_vecarray_view gc_vecarray_view(const gc_vectors *self);

#endif
