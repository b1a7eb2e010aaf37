/* The direction of a search, which the batch API and the views share. */
#ifndef GPUCOLL_DETAIL_DIRECTION_H
#define GPUCOLL_DETAIL_DIRECTION_H

typedef enum gpucoll_direction { GPUCOLL_FORWARD = 0, GPUCOLL_BACKWARD = 1 } gpucoll_direction;

#endif
