/* What the MPI examples share. MPI's default error handler ends the job, so its calls need no
 * checks. Every rank makes each of these calls, apart from parts_free. */
#ifndef EXAMPLES_RANKS_H
#define EXAMPLES_RANKS_H

#include <gpucoll/gpucoll.h>

extern int rank, ranks;

/* Starts MPI, and opens this rank's context. The ranks of a machine take its GPUs in turn. */
gpucoll_context *start_rank(void);

/* Stops every rank, each with a message, if any is to send or receive more than MPI can count.
 * `verb` says which of the two. */
void require_countable(uint64_t items, const char *verb);

/* A buffer that has a part for each rank, back to back, as MPI's collectives describe it. */
typedef struct rank_parts {
    int *counts, *starts;
    uint64_t total;
} rank_parts;

/* Requires that the total is countable. */
rank_parts parts_of(const uint64_t *counts, const char *verb);
void parts_free(rank_parts parts);

void lap_of_rank_0(const char *step);

#endif
