#ifndef GC_FIXEDVEC_H
#define GC_FIXEDVEC_H

#include "api/shared/vectors.h"
#include <gpucoll/view.h>

struct gpucoll_fixedvec {
    gc_vectors self;
};

gpucoll_fixedvec_view gc_fixedvec_view(const gc_vectors *self);

#endif
