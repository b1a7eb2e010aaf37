// The groups of rows, a file each.
#pragma once

#include "harness.cuh"

void scan_rows(harness &bench);
void move_rows(harness &bench);
void bitset_rows(harness &bench);
void vector_rows(harness &bench);
void view_rows(harness &bench);
void search_rows(harness &bench);
void sharing_rows(harness &bench);
void memory_rows(harness &bench);
