/* Kronecker graphs with the Graph500 probabilities 0.57, 0.19, 0.19 and 0.05. */
#ifndef EXAMPLES_KRONECKER_H
#define EXAMPLES_KRONECKER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KRONECKER_EDGES_PER_VERTEX = 16, KRONECKER_MAX_SCALE = 31 };

/* Writes `count` edges, from number `first` on, of the graph on the ids below 2^scale, to host
 * arrays. An edge depends only on the scale and its number. */
void kronecker_edges(unsigned scale, uint64_t first, uint64_t count, uint32_t *sources,
                     uint32_t *targets);

#ifdef __cplusplus
}
#endif
#endif
