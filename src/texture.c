#include "texture.h"

#include "arguments.h"
#include "recipe.h"
#include <stdlib.h>

gc_table gc_table_at(const void *data, uint64_t count, const gpucoll_texture *texture) {
    gc_table table = {.data = data, .count = count};
    if (!texture || !texture->view.reach) {
        return table;
    }
    const gpucoll_texture_view *view = &texture->view;
    const uint64_t skipped_bytes = (uintptr_t)data - (uintptr_t)view->data;
    const uint64_t skipped = skipped_bytes / view->element_size;
    if (skipped < view->reach) {
        table.object = view->object;
        table.reach = (uint32_t)(view->reach - skipped);
        table.lead = (uint32_t)(view->lead + skipped_bytes / view->texel_size);
        table.texel_size = view->texel_size;
    }
    return table;
}

gpucoll_status gpucoll_texture_create(gpucoll_context *ctx, gpucoll_span array,
                                      gpucoll_texture **out) {
    gc_call call;
    gc_table table;
    gc_begin(&call, __func__, ctx, "ctx");
    gc_take_table(&call, "array", &array, &table);
    call.unstaged = true;
    if (!GC_REQUIRE(&call, out, "`out` is NULL") || !gc_start(&call) || !gc_may_wait(&call) ||
        !GC_REQUIRE(&call, !call.region[0].on_host,
                    "`array`, at %p, is in host memory, which the texture unit cannot read",
                    array.data)) {
        return gc_finish(&call);
    }
    gpucoll_texture *texture = malloc(sizeof *texture);
    if (!texture) {
        gc_fail(&call.run, GPUCOLL_ERROR_OUT_OF_MEMORY, "no host memory for the handle");
        return gc_finish(&call);
    }
    const uint32_t size = gc_size(array.type);
    *texture = (gpucoll_texture){ctx,
                                 array.type,
                                 {.data = array.data,
                                  .count = array.count,
                                  .element_size = size,
                                  .texel_size = gc_unit(size, array.data, NULL)}};
    if (ctx->backend->bind) {
        ctx->backend->bind(&call.run, &texture->view);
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
        GC_DO(&call, unbind, &texture->view);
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
        &(gc_recipe){.source_type = texture->type, .read_only = true, .texture = texture});
}

gpucoll_texture_view gpucoll_texture_get_view(const gpucoll_texture *texture) {
    return texture ? texture->view : (gpucoll_texture_view){0};
}
