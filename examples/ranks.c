#include "ranks.h"

#include "common.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef EXCHANGE_LIMIT
#define EXCHANGE_LIMIT INT_MAX
#endif

int rank, ranks;

gpucoll_context *start_rank(void) {
    int threading, place;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place);
    MPI_Comm_free(&machine);
    int gpus = gpucoll_device_count();
    return open_context(gpus ? place % gpus : 0);
}

void require_countable(uint64_t items, const char *verb) {
    uint64_t *all = allocate(ranks, sizeof *all);
    MPI_Allgather(&items, 1, MPI_UINT64_T, all, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    for (int r = 0; r < ranks; r++) {
        if (all[r] > EXCHANGE_LIMIT) {
            /* In one write, so that the ranks' lines do not mix. */
            fprintf(stderr,
                    "%s: rank %d would %s %" PRIu64 " items at once, and MPI's limit is %d\n",
                    program_invocation_short_name, r, verb, all[r], EXCHANGE_LIMIT);
            MPI_Finalize();
            exit(1);
        }
    }
    free(all);
}

rank_parts parts_of(const uint64_t *counts, const char *verb) {
    rank_parts parts = {allocate(ranks, sizeof(int)), allocate(ranks, sizeof(int)), 0};
    for (int r = 0; r < ranks; parts.total += counts[r++]) {
        parts.counts[r] = (int)counts[r];
        parts.starts[r] = (int)parts.total;
    }
    require_countable(parts.total, verb);
    return parts;
}

void parts_free(rank_parts parts) {
    free(parts.counts);
    free(parts.starts);
}

void lap_of_rank_0(const char *step) {
    if (rank == 0)
        lap(step);
}
