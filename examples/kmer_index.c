/* The seeding step of a read aligner: a vecarray holds each k-mer's positions in a genome. */
#include "common.h"
#include "readers/sequences.h"
#include "renumber.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: kmer_index [-k LENGTH] GENOME READS\n"
    "Indexes the k-mers of a genome, looks up every k-mer of the reads, and prints:\n"
    "\n"
    "  kmers             the positions in the genome where a k-mer starts\n"
    "  hits              the pairs of a read position and a genome position with one k-mer\n"
    "  reads with a hit  the reads that have such a pair\n"
    "\n"
    "  -k LENGTH  from 1 to 31; 16 by default\n"
    "\n"
    "Both files are FASTA or FASTQ, plain or gzipped; - is standard input. Only the forward\n"
    "strand counts. U reads as T; k-mers with a letter other than A, C, G or T are left out.\n"
    "GPUCOLL_BACKEND=cpu or cuda chooses the back end.\n";

/* Reads are looked up in batches of about this many k-mers, so their number costs no memory. */
enum { BATCH_KMERS = 1 << 22 };

typedef struct kmer_index {
    gpucoll_hashset *kmers;
    gpucoll_vecarray *positions; /* one vector for each of them */
} kmer_index;

typedef struct tally {
    uint64_t hits, reads;
} tally;

/* Appends the k-mers of the reader's current record, two bits a base. Beside each, `tags` gets
 * `tag` plus `step` times its offset. Returns the record's length. */
static uint64_t take_kmers(sequence_reader *reader, unsigned k, list *kmers, list *tags,
                           uint64_t tag, uint64_t step) {
    uint64_t kmer = 0, length = 0, run = 0;
    for (int base; (base = sequence_base(reader)) != BASE_END;) {
        length++;
        run = base == BASE_OTHER ? 0 : run + 1;
        kmer = (kmer << 2 | (base & 3)) & ((UINT64_C(1) << 2 * k) - 1);
        if (run >= k) {
            list_push(kmers, kmer);
            list_push(tags, tag + step * (length - k));
        }
    }
    return length;
}

static kmer_index index_genome(gpucoll_context *ctx, const char *path, unsigned k) {
    sequence_reader reader = {.in = input_open(path)};
    list kmers = {0}, positions = {0};
    for (uint64_t start = 0; sequence_next(&reader);)
        start += take_kmers(&reader, k, &kmers, &positions, start, 1);
    if (reader.records == 0)
        input_fail(reader.in, "no FASTA or FASTQ record found");
    input_finish(reader.in);

    kmer_index index = {.kmers = distinct_keys(ctx, list_span(&kmers))};
    gpucoll_span ids = renumber(ctx, index.kmers, list_span(&kmers));
    must(gpucoll_vecarray_create(ctx, GPUCOLL_U64, gpucoll_hashset_keys(index.kmers).count,
                                 ids.count, &index.positions));
    must(gpucoll_vecarray_group(index.positions, ids, list_span(&positions)));
    gpucoll_array_destroy(ids);
    free(kmers.items);
    free(positions.items);
    return index;
}

/* Seed i is from read number owners[i], and the numbers ascend. */
static void look_up(gpucoll_context *ctx, const kmer_index *index, gpucoll_span seeds,
                    gpucoll_span owners, tally *sum) {
    /* A seed that the genome lacks gets no index, which expand reads as an empty vector. An
     * aligner would pass an array here for the positions; counting them needs none. */
    uint64_t hits = 0, found = 0, reads_hit = 0;
    gpucoll_span ids = renumber(ctx, index->kmers, seeds);
    must(gpucoll_vecarray_expand(index->positions, ids, GPUCOLL_NONE, GPUCOLL_NONE, GPUCOLL_NONE,
                                 &hits));

    gpucoll_span lucky = new_array(ctx, owners.type, owners.count);
    must(gpucoll_select(ctx, owners, gpucoll_map_int(ids, GPUCOLL_OP_NE, UINT32_MAX), lucky,
                        &found));
    must(gpucoll_runs(ctx, gpucoll_slice(lucky, 0, found), GPUCOLL_NONE, GPUCOLL_NONE, GPUCOLL_NONE,
                      &reads_hit));
    sum->hits += hits;
    sum->reads += reads_hit;

    gpucoll_array_destroy(lucky);
    gpucoll_array_destroy(ids);
}

static tally look_up_reads(gpucoll_context *ctx, const kmer_index *index, const char *path,
                           unsigned k) {
    sequence_reader reader = {.in = input_open(path)};
    list seeds = {0}, owners = {0};
    tally sum = {0};
    for (bool more = true; more; seeds.count = owners.count = 0) {
        uint64_t reads = 0;
        while (seeds.count < BATCH_KMERS && (more = sequence_next(&reader)))
            take_kmers(&reader, k, &seeds, &owners, reads++, 0);
        look_up(ctx, index, list_span(&seeds), list_span(&owners), &sum);
    }
    input_finish(reader.in);
    free(seeds.items);
    free(owners.items);
    return sum;
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    unsigned k = 16;
    for (int option; (option = getopt_long(argc, argv, "hk:", options, NULL)) != -1;) {
        switch (option) {
        case 'k': k = (unsigned)option_number("-k", optarg, 1, 31); break;
        case 'h': fputs(help, stdout); return finish_output();
        default: usage_error(NULL);
        }
    }
    if (argc - optind != 2)
        usage_error("give two files, GENOME and READS");

    gpucoll_context *ctx = open_context(0);
    lap(NULL);
    kmer_index index = index_genome(ctx, argv[optind], k);
    lap("index");
    tally sum = look_up_reads(ctx, &index, argv[optind + 1], k);
    must(gpucoll_context_sync(ctx));
    lap("look up");
    printf("kmers: %" PRIu64 "\nhits: %" PRIu64 "\nreads with a hit: %" PRIu64 "\n",
           gpucoll_vecarray_arena(index.positions).count, sum.hits, sum.reads);

    gpucoll_vecarray_destroy(index.positions);
    gpucoll_hashset_destroy(index.kmers);
    gpucoll_context_destroy(ctx);
    return finish_output();
}
