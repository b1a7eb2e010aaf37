# Only the peers are built for this machine; the library stays portable.
cpu_peers = static_library(
  'cpu_peers',
  'cpu_peers.c',
  c_args: ['-O3', cc.get_supported_arguments('-march=native')],
  dependencies: openmp_dep,
)
executable('cpu', 'cpu.c', link_with: cpu_peers, dependencies: [gpucoll_dep, openmp_dep])
executable('cpu_loops', 'cpu_loops.c', dependencies: [gpucoll_dep, openmp_dep, math_dep],
           c_args: ['-O3', '-ffp-contract=off', cc.get_supported_arguments('-march=native')])
executable('cpu_busy', 'cpu_busy.c', dependencies: [gpucoll_dep, openmp_dep])

# The GPU benchmark runs the examples' jobs.
if have_cuda and get_option('examples')
  gpu_bench_sources = files(
    'affine.cu', 'bitset.cu', 'bitset_queries.cu', 'bitset_words.cu', 'elementwise.cu', 'gather.cu',
    'gpu.cu', 'harness.cu', 'hash.cu', 'hash_life.cu', 'loop_jobs.cu', 'loops.cu', 'memory.cu',
    'order.cu', 'peers_move.cu', 'peers_scan.cu',
    'peers_sort.cu', 'records.cu', 'reduce.cu', 'row_layers.cu', 'row_sums.cu', 'runs.cu', 'scan.cu',
    'scatter.cu', 'search.cu', 'select.cu', 'sharing.cu', 'sort_segments.cu', 'top.cu', 'vector_moves.cu',
    'vectors.cu', 'views.cu',
  )
  bench_args = ['--extended-lambda', '-I' + meson.project_source_root() / 'examples']
  cccl_args = []
  if get_option('cccl') != ''
    cccl_args = ['-I' + get_option('cccl'), '-DCUB_WRAPPED_NAMESPACE=newer', '-DTHRUST_WRAPPED_NAMESPACE=newer']
  endif
  cuco_args = []
  if get_option('cuco') != ''
    cuco_args = ['-isystem', get_option('cuco'), '-DBENCH_HAS_CUCO', '--expt-relaxed-constexpr']
  endif
  executable(
    'gpu',
    cuda_objects.process(gpu_bench_sources, extra_args: bench_args),
    cuda_objects.process('peers_cccl.cu', extra_args: bench_args + cccl_args),
    cuda_objects.process('peers_cuco.cu', extra_args: bench_args + cuco_args),
    dependencies: [jobs_dep, cuda_dep],
  )
endif
