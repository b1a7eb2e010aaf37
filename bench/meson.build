# Only the peers are built for this machine; the library stays portable.
cpu_peers = static_library(
  'cpu_peers',
  'cpu_peers.c',
  c_args: ['-O3', cc.get_supported_arguments('-march=native')],
  dependencies: openmp_dep,
)
executable('cpu', 'cpu.c', link_with: cpu_peers, dependencies: [gpucoll_dep, openmp_dep])
executable('cpu_busy', 'cpu_busy.c', dependencies: [gpucoll_dep, openmp_dep])

# The GPU benchmark searches with the examples' code.
if have_cuda and get_option('examples')
  gpu_bench_sources = files(
    'bitset.cu', 'gpu.cu', 'harness.cu', 'memory.cu', 'move.cu', 'peers_move.cu', 'peers_scan.cu',
    'peers_sort.cu', 'scan.cu', 'search.cu', 'sharing.cu', 'vectors.cu', 'views.cu',
  )
  executable(
    'gpu',
    cuda_objects.process(gpu_bench_sources,
                         extra_args: ['--extended-lambda', '-I' + meson.project_source_root() / 'examples']),
    dependencies: [graph_dep, cuda_dep],
  )
endif
