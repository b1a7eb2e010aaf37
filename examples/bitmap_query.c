/* Unions, intersections and differences of sets of integers, one set a file. */
#include "common.h"
#include "readers/integers.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: bitmap_query FILE...\n"
    "Reads each file as a set of integers, in the order given, and prints:\n"
    "\n"
    "  total  the sum of the sets' sizes\n"
    "  union  the size of their union\n"
    "  and    the sum, over each set and the next, of the integers in both\n"
    "  xor    the same sum of the integers in just one of the two\n"
    "\n"
    "A file, plain or gzipped, holds integers from 0 to 4294967295 between commas, semicolons,\n"
    "blanks or line ends; - is standard input.\n"
    "GPUCOLL_BACKEND=cpu or cuda chooses the back end.\n";

/* Replaces `members` with the file's, and returns the size of a bitset that holds them. */
static uint64_t read_members(const char *path, list *members) {
    integer_reader reader = {.in = input_open(path)};
    uint64_t bits = 0;
    members->count = 0;
    for (uint64_t member; integer_next(&reader, &member);) {
        list_push(members, member);
        if (member >= bits)
            bits = member + 1;
    }
    input_finish(reader.in);
    return bits;
}

static uint64_t count_of(const gpucoll_bitset *set) {
    uint64_t count = 0;
    must(gpucoll_bitset_count(set, &count));
    return count;
}

/* With no destination, combine only counts. */
static uint64_t count_combined(const gpucoll_bitset *a, gpucoll_op op, const gpucoll_bitset *b) {
    uint64_t count = 0;
    must(gpucoll_bitset_combine(NULL, a, op, b, &count));
    return count;
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, "h", options, NULL);
    if (option == 'h') {
        fputs(help, stdout);
        return finish_output();
    }
    if (option != -1 || optind == argc)
        usage_error(option == -1 ? "give at least one FILE" : NULL);

    /* The files take turns in the first two sets; the third gathers the union. */
    enum { UNION = 2, SETS = 3 };
    gpucoll_context *ctx = open_context(0);
    gpucoll_bitset *sets[SETS];
    for (int i = 0; i < SETS; i++)
        must(gpucoll_bitset_create(ctx, 0, &sets[i]));

    list members = {0};
    uint64_t total = 0, in_both = 0, in_one = 0;
    lap(NULL);
    for (int file = optind; file < argc; file++) {
        gpucoll_bitset *set = sets[file % 2], *previous = sets[1 - file % 2];
        uint64_t bits = read_members(argv[file], &members);
        for (int i = 0; i < SETS; i++)
            if (bits > gpucoll_bitset_size(sets[i]))
                must(gpucoll_bitset_resize(sets[i], bits));

        must(gpucoll_bitset_fill(set, 0, gpucoll_bitset_size(set), GPUCOLL_FILL_RESET));
        must(gpucoll_bitset_set_batch(set, list_span(&members), GPUCOLL_NONE));
        must(gpucoll_bitset_combine(sets[UNION], sets[UNION], GPUCOLL_OP_OR, set, NULL));
        total += count_of(set);
        if (file > optind) {
            in_both += count_combined(previous, GPUCOLL_OP_AND, set);
            in_one += count_combined(previous, GPUCOLL_OP_XOR, set);
        }
    }
    uint64_t in_any = count_of(sets[UNION]);
    lap("read and query");
    printf("total: %" PRIu64 "\nunion: %" PRIu64 "\nand: %" PRIu64 "\nxor: %" PRIu64 "\n", total,
           in_any, in_both, in_one);

    free(members.items);
    for (int i = 0; i < SETS; i++)
        gpucoll_bitset_destroy(sets[i]);
    gpucoll_context_destroy(ctx);
    return finish_output();
}
