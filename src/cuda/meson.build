kernel_sources = []
foreach name : [
  'scan', 'scan_whole', 'sort_cub32', 'sort_cub64', 'select', 'select_bits', 'select_short',
  'allocate', 'bitset', 'combine', 'copy', 'gather', 'items', 'launch', 'pack', 'ragged', 'records', 'reduce', 'sort',
]
  kernel_sources += files('../../kernels' / name + '.cu')
endforeach

cuda_backend_dep = declare_dependency(
  sources: [
    files('backend.c', 'device.c', 'ring.c', 'stream.c', 'texture.c'),
    # Without fused multiply-adds, floats round as they do on the CPU.
    cuda_objects.process(kernel_sources,
                         extra_args: ['-fmad=false', '-I' + meson.project_source_root() / 'src']),
  ],
  compile_args: ['-DGC_WITH_CUDA'] +
    (cc.has_header('nvtx3/nvToolsExt.h', dependencies: cuda_dep) ? ['-DGC_WITH_NVTX'] : []),
  include_directories: include_directories('../../kernels'),
  dependencies: cuda_dep,
)
