# These need only the library, so that the benchmark can link them.
jobs_dep = declare_dependency(
  link_with: static_library('jobs', 'graph.c', 'kronecker.c', 'poisson.c', 'swarm.c',
                            dependencies: [gpucoll_dep, openmp_dep]),
  include_directories: include_directories('.'),
  dependencies: [gpucoll_dep, openmp_dep],
)

if have_fortran
  fortran_examples = []
  foreach name : ['group_by', 'loop']
    fortran_examples += executable('fortran_' + name, 'fortran' / name + '.f90',
                                   dependencies: gpucoll_fortran_dep)
  endforeach
endif

zlib_dep = dependency('zlib', required: false)
have_examples = zlib_dep.found()
if have_examples
  examples_dep = declare_dependency(
    link_with: static_library(
      'examples',
      'bfs_job.c', 'common.c', 'components.c', 'renumber.c',
      'readers/cells.c', 'readers/edges.c', 'readers/formats.c', 'readers/hits.c',
      'readers/input.c', 'readers/integers.c', 'readers/sequences.c', 'readers/titles.c',
      dependencies: [gpucoll_dep, zlib_dep],
    ),
    dependencies: [jobs_dep, zlib_dep, math_dep],
  )
  example_programs = []
  foreach name : ['bfs', 'bitmap_query', 'conjugate_gradients', 'kmer_index', 'particles']
    example_programs += executable(name, name + '.c', dependencies: examples_dep,
                                   c_args: '-ffp-contract=off')
  endforeach
  if have_cuda
    detector_hits = executable('detector_hits', cuda_objects.process('detector_hits.cu'),
                               dependencies: [examples_dep, cuda_dep])
  endif

  mpi_dep = dependency('mpi', language: 'c', required: false, include_type: 'system')
  if mpi_dep.found()
    ranks_dep = declare_dependency(sources: files('ranks.c'), dependencies: [examples_dep, mpi_dep])
    mpi_programs = []
    foreach name : ['mpi_bfs', 'mpi_groupby']
      mpi_programs += executable(name, name + '.c', dependencies: ranks_dep)
    endforeach
  endif
else
  warning('The examples that read files are left out, as they need zlib (zlib1g-dev).')
endif
