#include "core/arguments.h"
#include "core/recipe.h"
#include <gpucoll/view.h>
#include <stdlib.h>

struct gpucoll_texture {
    gpucoll_context *ctx;
    gpucoll_type type;
    gpucoll_texture_view view;
    void *token; /* the back end's */
};

gpucoll_status gpucoll_texture_create(gpucoll_context *ctx, gpucoll_span array,
                                      gpucoll_texture **out) {
    gc_call call;
    gc_table table;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_table(&call, "array", &array, &table);
    (void)GC_REQUIRE(&call, !call.regions.at[0].stride,
                     "`array` is strided, which a texture cannot be");
    call.staging.skipped = true;
    if (!GC_REQUIRE(&call, out, "`out` is NULL") || !gc_start(&call) || !gc_may_wait(&call) ||
        !GC_REQUIRE(&call, !call.regions.at[0].on_host,
                    "`array`, at %p, is in host memory, which the texture unit cannot read",
                    array.data)) {
        return gc_finish(&call);
    }
    gpucoll_texture *texture = malloc(sizeof *texture);
    if (!texture) {
        gc_fail(&call.task, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory for the handle");
        return gc_finish(&call);
    }
    const uint32_t size = gc_size(array.type);
    *texture = (gpucoll_texture){ctx,
                                 array.type,
                                 {.data = array.data,
                                  .count = array.count,
                                  .element_size = size,
                                  .texel_size = gc_unit(size, array.data, NULL)},
                                 NULL};
    if (ctx->backend->bind) {
        texture->token = ctx->backend->bind(&call.task, &texture->view);
    }
    gc_context_hold(ctx);
    *out = texture;
    return gc_finish(&call);
}

void gpucoll_texture_destroy(gpucoll_texture *texture) {
    if (!texture) {
        return;
    }
    gpucoll_context *ctx = texture->ctx;
    if (ctx->backend->unbind && !gc_context_inherited(ctx)) {
        gc_call call;
        gc_begin(&call, __func__, ctx, "texture");
        GC_DO(&call, unbind, &texture->view, texture->token);
        gc_finish(&call);
    }
    gc_context_drop(ctx);
    free(texture);
}

gpucoll_span gpucoll_texture_span(const gpucoll_texture *texture) {
    if (!texture) {
        return gc_span_refuse("gpucoll_texture_span was given NULL");
    }
    return gc_span_close(
        gpucoll_array(texture->type, texture->view.data, texture->view.count),
        &(gc_recipe){.source_type = texture->type, .read_only = true, .texture = &texture->view});
}

gpucoll_texture_view gpucoll_texture_get_view(const gpucoll_texture *texture) {
    return texture ? texture->view : (gpucoll_texture_view){0};
}
