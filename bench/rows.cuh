// The groups of rows, a file each.
#pragma once

#include "harness.cuh"

void scan_rows(harness &bench);
void affine_rows(harness &bench);
void reduce_rows(harness &bench);
void elementwise_rows(harness &bench);
void loop_rows(harness &bench);
void loop_job_rows(harness &bench);
void select_rows(harness &bench);
void gather_rows(harness &bench);
void record_rows(harness &bench);
void scatter_rows(harness &bench);
void order_rows(harness &bench);
void sort_segment_rows(harness &bench);
void top_rows(harness &bench);
void row_sum_rows(harness &bench);
void row_layer_rows(harness &bench);
void hash_rows(harness &bench);
void hash_life_rows(harness &bench);
void run_rows(harness &bench);
void bitset_rows(harness &bench);
void bitset_word_rows(harness &bench);
void bitset_query_rows(harness &bench);
void vector_rows(harness &bench);
void vector_move_rows(harness &bench);
void view_rows(harness &bench);
void search_rows(harness &bench);
void sharing_rows(harness &bench);
void memory_rows(harness &bench);
