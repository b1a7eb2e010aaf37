/* What a fork does to the library. */
#ifndef GC_PROCESS_H
#define GC_PROCESS_H

/* How many forks lie between this process and the one that loaded the library. */
unsigned gc_generation(void);

#endif
