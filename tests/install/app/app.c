#include <gpucoll/gpucoll.h>
#include <gpucoll/view.h>
#include <stdio.h>

int main(void) {
    int32_t x[] = {3, 1, 4, 1, 5};
    gpucoll_span all = gpucoll_array(GPUCOLL_I32, x, 5);
    gpucoll_context *ctx;
    if (gpucoll_context_create(GPUCOLL_BACKEND_AUTO, 0, &ctx) ||
        gpucoll_scan(ctx, all, GPUCOLL_OP_ADD, GPUCOLL_INCLUSIVE, GPUCOLL_NONE, all,
                     GPUCOLL_NONE)) {
        fprintf(stderr, "%s\n", gpucoll_last_error());
        return 1;
    }
    printf("%d %d %d %d %d\n", x[0], x[1], x[2], x[3], x[4]);
    gpucoll_context_destroy(ctx);
    return 0;
}
