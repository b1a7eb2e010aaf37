/* FASTA and FASTQ, a base at a time, so that a sequence and its lines may have any length. */
#ifndef EXAMPLES_READERS_SEQUENCES_H
#define EXAMPLES_READERS_SEQUENCES_H

#include "input.h"

enum { BASE_A, BASE_C, BASE_G, BASE_T, BASE_OTHER, BASE_END };

/* Set `in`, and leave the rest zero. */
typedef struct sequence_reader {
    input *in;
    uint64_t records;
    uint64_t length; /* of this record, so far */
    int mark;        /* what began this record: '>' or '@' */
    bool mid_line;
    bool at_header; /* the next record's '>' has been read */
} sequence_reader;

/* Starts the next record. False at the end, and at a problem, which the input keeps. A file with no
 * record is a problem. */
bool sequence_next(sequence_reader *reader);
/* The record's next base, with RNA's U as T. Call it until BASE_END, and no further. */
int sequence_base(sequence_reader *reader);

#endif
