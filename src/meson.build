private_include = [public_include, include_directories('.')]

api_sources = files(
  'api/bitset/batch.c', 'api/bitset/bitset.c', 'api/context.c', 'api/fixedvec/batch.c',
  'api/fixedvec/fixedvec.c', 'api/hashset/batch.c', 'api/hashset/growth.c',
  'api/hashset/hashset.c', 'api/loop/bodies.c', 'api/loop/for_each.c',
  'api/loop/fused.c', 'api/move.c', 'api/order.c', 'api/partition.c',
  'api/rows/affine.c', 'api/rows/dot.c', 'api/rows/reduce.c', 'api/rows/rows.c',
  'api/runs.c', 'api/scan.c', 'api/shared/compose.c', 'api/shared/scatter_rows.c',
  'api/shared/segments.c', 'api/shared/vectors.c',
  'api/span/array.c', 'api/span/iterator.c', 'api/span/span.c', 'api/status.c', 'api/texture.c',
  'api/vecarray/batch.c', 'api/vecarray/vecarray.c',
)
compiler_sources = files(
  'compiler/assembler.c', 'compiler/checker.c', 'compiler/compiler.c', 'compiler/elements.c',
  'compiler/generator.c', 'compiler/listing.c', 'compiler/operators.c', 'compiler/parser.c',
  'compiler/source.c', 'compiler/tokenizer.c', 'compiler/tree.c', 'compiler/uses.c',
)
core_sources = files(
  'core/across.c', 'core/arguments.c', 'core/call.c', 'core/context.c',
  'core/fault.c', 'core/handle.c', 'core/memory.c', 'core/message.c', 'core/process.c',
  'core/recipe.c', 'core/regions.c', 'core/staging.c', 'core/task.c',
)

# Elements are moved by their size, whatever their type, and floats must round alike on both back
# ends. The version script hides all but the API, so nothing can be interposed.
library_args = ['-fno-strict-aliasing', '-ffp-contract=off', '-fno-semantic-interposition']

subdir('cpu')
backends = [cpu_dep]
if have_cuda
  subdir('cuda')
  backends += cuda_backend_dep
endif

export_map = files('exports.map')
libgpucoll = shared_library(
  'gpucoll',
  api_sources + compiler_sources + core_sources,
  c_args: [library_args, '-DGC_VERSION="@0@"'.format(meson.project_version())],
  include_directories: private_include,
  dependencies: [backends, threads_dep, math_dep],
  # Our threads and the CUDA runtime's outlive a dlclose, so the code must too.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: export_map,
  version: meson.project_version(),
  soversion: '0',
  install: true,
)

gpucoll_dep = declare_dependency(link_with: libgpucoll, include_directories: public_include)
meson.override_dependency('gpucoll', gpucoll_dep)

install_subdir('../include/gpucoll', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  # Naming the target would list the CUDA runtime, which is inside it, as a private dependency.
  libraries: ['-L${libdir}', '-lgpucoll'],
  name: 'gpucoll',
  description: 'Parallel collections for C, on a CUDA GPU or on the CPU',
)
