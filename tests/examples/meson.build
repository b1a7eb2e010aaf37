if not get_option('examples') or not have_examples
  subdir_done()
endif

example_python = find_program('python3')
examples_folder = meson.project_build_root() / 'examples'
test('readers', example_python, args: [files('test_readers.py'), examples_folder, 'cpu'],
     depends: example_programs, suite: 'examples', timeout: 300)
foreach backend : ['cpu', 'cuda']
  foreach name : ['answers', 'loops', 'published']
    test(name + '-' + backend, example_python,
         args: [files('test_' + name + '.py'), examples_folder, backend],
         depends: example_programs, suite: 'examples', timeout: 300)
  endforeach
endforeach

test('hit-reader', executable('test_hit_reader', 'test_hit_reader.c',
                              dependencies: [support_dep, examples_dep]), suite: 'examples')
if have_cuda
  foreach backend : ['cpu', 'cuda']
    test('detector-hits-' + backend, example_python,
         args: [files('test_detector_hits.py'), examples_folder, backend],
         depends: [example_programs, detector_hits], suite: 'examples', timeout: 300)
  endforeach
endif

mpiexec = find_program('mpiexec', required: false)
if mpi_dep.found() and mpiexec.found()
  # Its exchanges reach their limit without gigabytes of rows.
  mpi_programs += executable('mpi_groupby_1000', '../../examples/mpi_groupby.c',
                             c_args: '-DEXCHANGE_LIMIT=1000', dependencies: ranks_dep)
  foreach backend : ['cpu', 'cuda']
    test('mpi-' + backend, example_python, args: [files('test_mpi.py'), examples_folder, backend],
         depends: [example_programs, mpi_programs], suite: 'mpi', timeout: 300)
  endforeach
endif
