/* What a fork does to the library. */
#ifndef GC_PROCESS_H
#define GC_PROCESS_H

#include <stdbool.h>

/* How many forks lie between this process and the one that loaded the library. */
unsigned gc_generation(void);

/* Whether this process was forked from one that ran other threads, which are gone, though
 * any lock that they held is not. */
bool gc_lost_threads(void);

#endif
