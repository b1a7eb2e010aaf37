# The slowest to compile come first. Objects are named for their files, so no two share a name.
kernel_sources = []
foreach name : [
  'scan/scan_segments', 'scan/scan_whole', 'scan/affine', 'scan/products', 'scan/scan', 'scan/reduce',
  'sort/sort_passes', 'sort/sort_segments', 'sort/top', 'sort/sort_tiles',
  'sort/search', 'sort/sort',
  'rows/rows', 'rows/arg', 'rows/affine_rows', 'rows/dot', 'segments/borders',
  'select/select_tiles', 'select/select_own', 'select/select_bits', 'select/select',
  'move/accumulate', 'move/elementwise', 'move/gather', 'move/records', 'move/scatter',
  'move/scatter_slices', 'move/slices', 'move/move',
  'hash/insert', 'hash/insert_slices', 'hash/gaps', 'hash/erase', 'hash/hash',
  'runs/runs', 'runs/repeat',
  'bitset/bit_batch', 'bitset/combine', 'bitset/pack', 'bitset/bitset',
  'vectors/allocate', 'vectors/ends', 'vectors/locate', 'vectors/ragged', 'vectors/vectors',
  'context',
]
  kernel_sources += files('../../kernels' / name + '.cu')
endforeach

# Without fused multiply-adds, floats round as they do on the CPU.
kernel_args = ['-fmad=false', '-I' + meson.project_source_root() / 'src',
               '-I' + meson.project_source_root() / 'kernels']
# A switch becomes one jump, however many of its cases are missing.
machine_args = ['-jtd=0']

cuda_backend_dep = declare_dependency(
  sources: [
    files('backend.c', 'device.c', 'driver.c', 'gpu.c', 'graph.c', 'kept.c', 'launch.c',
          'memory.c', 'modules.c', 'stream.c', 'texture.c', 'users.c'),
    cuda_objects.process('../../kernels/machine/machine.cu', extra_args: kernel_args + machine_args),
    cuda_objects.process(kernel_sources, extra_args: kernel_args),
  ],
  compile_args: ['-DGC_WITH_CUDA'] +
    (cc.has_header('nvtx3/nvToolsExt.h', dependencies: cuda_dep) ? ['-DGC_WITH_NVTX'] : []),
  include_directories: include_directories('../../kernels'),
  dependencies: cuda_dep,
)
