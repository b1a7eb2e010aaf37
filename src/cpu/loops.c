/* The build names the table in GC_LOOPS, and gives the width of its vectors in GC_VECTOR_BYTES. */
#include "loops.h"

#include "loops/dots.h"
#include "loops/evaluate.h"
#include "loops/list.h"
#include "loops/minima.h"
#include "loops/operators.h"
#include "loops/pack.h"
#include "loops/words.h"

const gc_loops GC_LOOPS = {
    .read = read_elements,
    .pick = pick_elements,
    .zip = zip_range,
    .pack = pack_flags,
    .combine = combine_words,
    .count = count_words,
    .list_values = list_values,
    .list_places = list_places,
    .minima = find_minima,
    .first_least = find_first_least,
    .sum_segments = sum_segments,
    .dot_pieces = dot_pieces,
    .affine_strip = affine_strip,
    .of_operator = of_operator,
    .steps = GC_STEPS,
};
