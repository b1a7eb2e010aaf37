/* How every benchmark picks its rows and prints them: a table, or CSV. For C and C++. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct bench_row {
    const char *name;
    const char *peer;
    double bytes; /* that the work must move, read and written */
    double us;    /* ours */
    double peer_us;
    double copy_us; /* of a copy that moves as many bytes; 0 if there is no such figure */
    double floor;   /* the least ratio, peer's time over ours, that is good enough; 0 for none */
    double scratch; /* our peak, in bytes */
    double scratch_limit; /* 0 for none */
} bench_row;

typedef struct bench_report {
    char **filters;
    int filter_count;
    bool csv;
    int rows;
    int short_rows;
    int wrong_rows;
} bench_report;

/* Reads `[--csv] [FILTER...]`, and prints the heading unless `hardware` is NULL. */
static inline bench_report bench_open(int argc, char **argv, const char *hardware) {
    bench_report report = {argv + 1, argc - 1, false, 0, 0, 0};
    if (argc > 1 && strcmp(argv[1], "--csv") == 0) {
        report.csv = true;
        report.filters++;
        report.filter_count--;
    }
    if (report.filter_count && report.filters[0][0] == '-') {
        printf("usage: %s [--csv] [FILTER...]\nRuns the rows whose names hold a FILTER.\n",
               argv[0]);
        exit(strcmp(report.filters[0], "--help") == 0 ? 0 : 2);
    }
    if (hardware && report.csv) {
        puts("row,hardware,bytes,us,peer,peer_us,copy_us,floor,scratch,scratch_limit");
    } else if (hardware) {
        printf("%s\n%-56s %9s %6s %5s  %-12s %9s %6s %6s %9s %7s\n", hardware, "row", "us", "GB/s",
               "copy", "peer", "us", "ratio", "target", "scratch K", "limit K");
    }
    return report;
}

static inline bool bench_wants(const bench_report *report, const char *name) {
    bool wanted = report->filter_count == 0;
    for (int i = 0; i < report->filter_count; i++) {
        wanted = wanted || strstr(name, report->filters[i]);
    }
    return wanted;
}

/* For a row whose output is not the peer's. Such a row is not timed. */
static inline void bench_wrong(bench_report *report, const char *name) {
    fprintf(stderr, "%s: WRONG RESULT\n", name);
    report->wrong_rows++;
}

static inline void bench_print(bench_report *report, const char *hardware, const bench_row *row) {
    const double ratio = row->peer_us / row->us;
    const bool slow = ratio < row->floor;
    const bool large = row->scratch_limit > 0 && row->scratch > row->scratch_limit;
    report->rows++;
    report->short_rows += slow || large;
    if (report->csv) {
        printf("\"%s\",\"%s\",%.0f,%.2f,%s,%.2f,%.2f,%g,%.0f,%.0f\n", row->name, hardware,
               row->bytes, row->us, row->peer, row->peer_us, row->copy_us, row->floor, row->scratch,
               row->scratch_limit);
    } else {
        printf("%-56s %9.1f %6.0f %4.0f%%  %-12s %9.1f %6.2f %6.2f %9.0f %7.0f%s%s\n", row->name,
               row->us, row->bytes / row->us / 1e3, 100 * row->copy_us / row->us, row->peer,
               row->peer_us, ratio, row->floor, row->scratch / 1024, row->scratch_limit / 1024,
               slow ? "  SHORT" : "", large ? "  SCRATCH" : "");
    }
    fflush(stdout);
}

/* The exit status: only a wrong result fails, since a time depends on the machine. */
static inline int bench_close(const bench_report *report) {
    fprintf(stderr, "%d rows, %d short, %d wrong\n", report->rows, report->short_rows,
            report->wrong_rows);
    return report->wrong_rows != 0;
}

#endif
