/* gpucoll: parallel collections for C, on a CUDA GPU or on the CPU.
 *
 * This header includes the whole batch API. No public C header includes a CUDA header.
 *
 * Rules for every call
 *
 * Memory.   On a CUDA context an array may be in that GPU's memory (managed memory counts) or in
 *           host memory (pinned memory counts); another GPU's is a bad argument. A call whose
 *           pointers are all on the GPU is queued on the context's stream and returns at once. A
 *           call that is given host memory copies what it needs and waits. A CPU context takes host
 *           memory only, and every call on it waits. Arrays need only the alignment of their
 *           element type; records need none. A misaligned array is a bad argument.
 * Graphs.   After set_stream, queued calls can be captured into a CUDA graph. They add no
 *           allocation node, so the graph can be cloned, nested, updated, instantiated twice and be
 *           a loop's body. Their scratch lasts as long as the graph and all copies of it, which
 *           share it and so must not run at once. Under capture, a call that would create, resize
 *           or wait is a bad argument and leaves the capture intact.
 * Sharing.  No kernel needs the whole GPU, and no call waits for another stream, except some that
 *           free memory. A container is destroyed, resized and copied into in the order of the
 *           streams that its calls ran on, unless it has given out a view or a span of its memory,
 *           or been captured in a graph. Then those wait for the whole device, as cudaFree does,
 *           and so do trim and the destruction of an array, or of a context's last handle.
 * Errors.   A bad argument or a failed allocation is reported at once, and changes nothing. A size
 *           that cannot be allocated is OUT_OF_MEMORY, however large. No call aborts or exits, and
 *           none prints unless logging is turned on.
 * Faults.   A fault in the data (an index out of range, more items than there is room for) skips
 *           the offending items, finishes the others and touches nothing outside its arrays. A call
 *           that waits returns its own fault, and no other. The faults of queued calls are kept for
 *           gpucoll_context_sync. OUT_OF_RANGE outranks OVERFLOW. The message names the call,
 *           the argument and the limit that it broke. Values that a call has no need to read,
 *           because their flag is false or they do not fit, never fault.
 * Order.    Results are those of a serial loop over the input, on both back ends, except where a
 *           call says otherwise.
 * Indices.  Indices, ids, sizes and offsets are U32, I32, U64 or I64. A negative one is out of
 *           range. "No index" is -1 converted to the array's type. Where it is out of range it is
 *           skipped with no fault, so one call's misses can feed the next; only `gpucoll_bounds`
 *           treats it like any other. An index output whose type cannot tell every position of its
 *           container from no index is a bad argument; an offset that does not fit is an OVERFLOW.
 * Flags.    A flag input has any numeric type (no record), and any non-zero value is true. A flag
 *           output is U8, 0 or 1.
 * Lengths.  Inputs that are read side by side must have the same `count`. An output with one
 *           element per input element must have at least that `count`; elements past the result
 *           stay as they were. An output whose length depends on the data is filled as far as it
 *           reaches: `*count`, which is optional, gets the full length, and a longer result is an
 *           OVERFLOW.
 * Overlap.  "In place" means an output at its input's address with its element size, through maps
 *           and casts too but not through a lookup, and only where a call allows it. Any other
 *           overlap of what a call writes (outputs, `*count`, a container that it changes) with
 *           another argument (tables and live counts too) is a bad argument. Overlap is judged on
 *           whole spans, whatever their live lengths. Strided spans of one stride overlap only if
 *           they share a byte.
 * Threads.  Any thread may call. Calls on one context run one after another. A call leaves the
 *           thread's current CUDA device and context as it found them. In a forked child, inherited
 *           handles are unusable, and a new CPU context works, on one thread if the parent ran
 *           other threads.
 * Lifetime. Handles and arrays may be destroyed in any order, a context before its containers too,
 *           and from an exit handler. Destroying NULL does nothing. Containers that meet in one
 *           call share a context, except in a copy.
 */
#ifndef GPUCOLL_H
#define GPUCOLL_H

#include <gpucoll/bitset.h>
#include <gpucoll/context.h>
#include <gpucoll/fixedvec.h>
#include <gpucoll/hashset.h>
#include <gpucoll/loop.h>
#include <gpucoll/move.h>
#include <gpucoll/order.h>
#include <gpucoll/rows.h>
#include <gpucoll/runs.h>
#include <gpucoll/scan.h>
#include <gpucoll/span.h>
#include <gpucoll/status.h>
#include <gpucoll/texture.h>
#include <gpucoll/usage.h>
#include <gpucoll/vecarray.h>

#endif
