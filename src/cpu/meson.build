# The inner loops are built for each instruction set, as its vector width and flags. Nothing reads the
# floating-point flags, so comparisons may become vector selects.
instruction_sets = {'portable': ['-DGC_VECTOR_BYTES=16']}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mbmi', '-mbmi2', '-mpopcnt']
  instruction_sets += {
    'avx2': ['-DGC_VECTOR_BYTES=32', avx2],
    'avx512': ['-DGC_VECTOR_BYTES=64', avx2, '-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
endif

cpu_loops = []
foreach name, flags : instruction_sets
  cpu_loops += static_library(
    'loops_' + name,
    'loops.c', 'steps.c',
    c_args: [library_args, flags, '-fno-trapping-math', '-fno-math-errno', '-fopenmp-simd',
             '-DGC_LOOPS=gc_loops_' + name, '-DGC_STEPS=gc_steps_' + name],
    include_directories: private_include,
    pic: true,
  )
endforeach

cpu_dep = declare_dependency(
  sources: files(
    'affine.c', 'backend.c', 'bitset.c', 'hash/erase.c', 'hash/hash.c', 'hash/insert.c',
    'helpers.c', 'listing.c', 'locate.c',
    'look_back.c', 'machine.c', 'memory.c', 'move.c', 'radix.c', 'repeat.c', 'rows.c', 'row_pieces.c',
    'runs.c', 'scan.c', 'scatter.c', 'search.c', 'segments.c', 'select.c', 'sort.c', 'sort_segments.c',
    'spills.c', 'threads.c', 'top.c', 'vectors.c',
  ),
  link_with: cpu_loops,
  dependencies: [openmp_dep, cc.find_library('dl')],
)
