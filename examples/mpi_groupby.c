/* A group-by of 64-bit keys over MPI. A hash of its key names the rank that owns each row. The
 * ranks send every row to its owner, and so each groups keys that no other rank has. */
#include "common.h"
#include "random_bits.h"
#include "ranks.h"

#include <getopt.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct options {
    uint64_t rows, keys, skew;
    bool lists;
} options;

typedef struct row {
    uint64_t key, amount;
} row;

typedef struct group {
    uint64_t key, rows, total;
} group;

static _Noreturn void help(void) {
    printf("Usage: mpi_groupby --rows N --keys K [--skew PERCENT] [--list]\n"
           "Generates rows of a key and an amount, and counts and sums them by key.\n"
           "\n"
           "  --rows N        how many rows there are, on all ranks together\n"
           "  --keys K        how many different keys they are drawn from\n"
           "  --skew PERCENT  give that share of the rows the first key\n"
           "  --list          also print each group's key, rows and total\n"
           "  --help          show this text\n"
           "\n"
           "A rank sends at most 2^31 - 1 rows, and receives at most as many.\n"
           "GPUCOLL_BACKEND=cpu or cuda chooses the back end.\n");
    exit(finish_output());
}

static options parse_arguments(int argc, char **argv) {
    static const struct option known[] = {
        {"rows", required_argument, NULL, 'r'}, {"keys", required_argument, NULL, 'k'},
        {"skew", required_argument, NULL, 's'}, {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},       {0}};
    options given = {0};
    bool has_rows = false;
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (option) {
        case 'r':
            given.rows = option_number("--rows", optarg, 0, UINT64_MAX);
            has_rows = true;
            break;
        case 'k': given.keys = option_number("--keys", optarg, 1, UINT64_MAX); break;
        case 's': given.skew = option_number("--skew", optarg, 0, 100); break;
        case 'l': given.lists = true; break;
        case 'h': help();
        default: usage_error(NULL);
        }
    }
    if (!has_rows || !given.keys || optind < argc)
        usage_error("give --rows N and --keys K, and no file");
    return given;
}

/* This rank's share of the rows, in a new array. A row depends on its number alone. */
static gpucoll_span generate(gpucoll_context *ctx, options given) {
    uint64_t count = given.rows / ranks + ((uint64_t)rank < given.rows % ranks);
    require_countable(count, "send");
    row *rows = allocate(count, sizeof *rows);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t draw = 3 * (i * ranks + rank);
        bool is_hot = random_bits(draw) % 100 < given.skew;
        rows[i].key = random_bits(is_hot ? 0 : random_bits(draw + 1) % given.keys);
        rows[i].amount = random_bits(draw + 2) % 1000;
    }
    gpucoll_span array = new_copy(ctx, GPUCOLL_ARRAY(rows, count));
    free(rows);
    return array;
}

/* Copies the rows to `outbox`, owner by owner, and counts those of each. */
static void address(gpucoll_context *ctx, gpucoll_span rows, row *outbox, uint64_t *counts) {
    uint64_t n = rows.count;
    gpucoll_span owners = new_array(ctx, GPUCOLL_U32, n), order = new_array(ctx, GPUCOLL_U32, n);
    gpucoll_span offsets = new_array(ctx, GPUCOLL_U64, ranks + 1);
    must(GPUCOLL_FOR_EACH(ctx, n,
                          "uint64_t hash = (key[i] ^ key[i] >> 32) * 0xD6E8FEB86659FD93;"
                          "owner[i] = (hash >> 32) * ranks >> 32;",
                          {"key", GPUCOLL_FIELD((row *)rows.data, key, n)}, {"owner", owners},
                          {"ranks", GPUCOLL_VALUE(ranks)}));
    must(gpucoll_partition(ctx, owners, order, GPUCOLL_NONE, offsets));
    must(gpucoll_gather(ctx, rows, order, GPUCOLL_BOUNDS_REPORT, GPUCOLL_ARRAY(outbox, n)));
    must(gpucoll_zip(ctx, gpucoll_slice(offsets, 1, ranks), GPUCOLL_OP_SUB,
                     gpucoll_slice(offsets, 0, ranks), GPUCOLL_ARRAY(counts, ranks)));
    gpucoll_array_destroy(owners);
    gpucoll_array_destroy(order);
    gpucoll_array_destroy(offsets);
}

/* A struct of nothing but uint64_t, as one of MPI's items. */
static MPI_Datatype new_item_type(size_t bytes) {
    MPI_Datatype type;
    MPI_Type_contiguous((int)(bytes / sizeof(uint64_t)), MPI_UINT64_T, &type);
    MPI_Type_commit(&type);
    return type;
}

/* Trades the array `rows` for one of the rows that this rank owns. They pass through host memory,
 * so that any MPI will do. */
static gpucoll_span exchange(gpucoll_context *ctx, gpucoll_span rows) {
    row *outbox = allocate(rows.count, sizeof *outbox);
    uint64_t *counts = allocate(ranks, sizeof *counts);
    address(ctx, rows, outbox, counts);
    gpucoll_array_destroy(rows);
    rank_parts sent = parts_of(counts, "send");
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, counts, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    rank_parts received = parts_of(counts, "receive");

    row *inbox = allocate(received.total, sizeof *inbox);
    MPI_Datatype type = new_item_type(sizeof(row));
    MPI_Alltoallv(outbox, sent.counts, sent.starts, type, inbox, received.counts, received.starts,
                  type, MPI_COMM_WORLD);
    MPI_Type_free(&type);
    free(outbox);
    gpucoll_span owned = new_copy(ctx, GPUCOLL_ARRAY(inbox, received.total));
    free(inbox);
    free(counts);
    parts_free(sent);
    parts_free(received);
    return owned;
}

/* The groups of `rows`, in a new array. */
static gpucoll_span group_by_key(gpucoll_context *ctx, gpucoll_span rows) {
    uint64_t n = rows.count, count;
    const row *in = rows.data;
    gpucoll_span ids = new_array(ctx, GPUCOLL_U32, n);
    gpucoll_hashset *set;
    must(gpucoll_hashset_create(ctx, GPUCOLL_U64, 0, &set));
    must(gpucoll_hashset_insert_growing(set, GPUCOLL_FIELD(in, key, n), ids, GPUCOLL_NONE));
    must(gpucoll_hashset_length(set, &count));

    gpucoll_span groups = new_array(ctx, GPUCOLL_RECORD(sizeof(group)), count);
    group *out = groups.data;
    must(gpucoll_copy(ctx, gpucoll_slice(gpucoll_hashset_keys(set), 0, count),
                      GPUCOLL_FIELD(out, key, count)));
    must(GPUCOLL_FOR_EACH(ctx, n, "rows[id[i]] += 1; total[id[i]] += amount[i];", {"id", ids},
                          {"amount", GPUCOLL_FIELD(in, amount, n)},
                          {"rows", GPUCOLL_FIELD(out, rows, count)},
                          {"total", GPUCOLL_FIELD(out, total, count)}));
    must(gpucoll_context_sync(ctx));
    gpucoll_hashset_destroy(set);
    gpucoll_array_destroy(ids);
    return groups;
}

/* Rank 0 prints the groups of one rank at a time. */
static void list_groups(gpucoll_context *ctx, gpucoll_span groups) {
    int count = (int)groups.count;
    group *batch = allocate(count, sizeof *batch);
    must(gpucoll_copy(ctx, groups, GPUCOLL_ARRAY(batch, count)));
    MPI_Datatype type = new_item_type(sizeof(group));
    if (rank > 0)
        MPI_Ssend(batch, count, type, 0, 0, MPI_COMM_WORLD);
    for (int from = 0; rank == 0 && from < ranks; from++) {
        if (from > 0) {
            MPI_Status status;
            MPI_Probe(from, 0, MPI_COMM_WORLD, &status);
            MPI_Get_count(&status, type, &count);
            free(batch);
            batch = allocate(count, sizeof *batch);
            MPI_Recv(batch, count, type, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        for (const group *g = batch; g < batch + count; g++)
            printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", g->key, g->rows, g->total);
    }
    MPI_Type_free(&type);
    free(batch);
}

static void print_sizes(gpucoll_context *ctx, gpucoll_span groups) {
    uint64_t sizes[2] = {groups.count, 0};
    must(gpucoll_reduce(ctx, GPUCOLL_FIELD((group *)groups.data, rows, groups.count),
                        GPUCOLL_OP_ADD, GPUCOLL_ARRAY(&sizes[1], 1)));
    fprintf(stderr, "rank %d holds %" PRIu64 " groups of %" PRIu64 " rows\n", rank, sizes[0],
            sizes[1]);
    MPI_Allreduce(MPI_IN_PLACE, sizes, 2, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("groups: %" PRIu64 "\nrows: %" PRIu64 "\n", sizes[0], sizes[1]);
}

int main(int argc, char **argv) {
    options given = parse_arguments(argc, argv);
    gpucoll_context *ctx = start_rank();
    lap(NULL);
    gpucoll_span rows = generate(ctx, given);
    lap_of_rank_0("generate");
    rows = exchange(ctx, rows);
    lap_of_rank_0("exchange");
    gpucoll_span groups = group_by_key(ctx, rows);
    lap_of_rank_0("group");

    if (given.lists)
        list_groups(ctx, groups);
    print_sizes(ctx, groups);
    gpucoll_array_destroy(rows);
    gpucoll_array_destroy(groups);
    gpucoll_context_destroy(ctx);
    MPI_Finalize();
    return finish_output();
}
