# For each program: its name, sources, further dependencies, and whether it has tests for the CPU.
view_programs = []
race_sources = files('race.c')
race_args = []
if have_cuda
  race_sources += cuda_objects.process('launch.cu')
  race_args += '-DVIEWS_HAVE_KERNEL'
endif
race_dep = declare_dependency(
  link_with: static_library('race', race_sources, c_args: race_args, dependencies: support_dep),
  dependencies: support_dep,
)

raced = ['bitset_view', 'fixedvec_view', 'hashset_view', 'texture_view', 'vecarray_view']
foreach name : raced + ['view_layout']
  view_programs += [[name, ['test_' + name + '.c'], [], true]]
endforeach

if have_cuda
  configure_file(
    input: '../../docs/kernels.md',
    output: 'kernels_page.cuh',
    command: ['sed', '-n', '/^```cuda$/,/^```$/{/^```/!p}', '@INPUT@'],
    capture: true,
  )
  kernel_test_args = check_args + ['-I' + meson.current_build_dir()]
  foreach name, on_cpu : {'collectives': false, 'kernels_page': false, 'texture_iterator': true,
                          'typed': true}
    objects = cuda_objects.process('test_' + name + '.cu', extra_args: kernel_test_args)
    view_programs += [[name, objects, [], on_cpu]]
  endforeach

  nvrtc = cc.find_library('nvrtc', dirs: [cuda_root / 'lib64', cuda_root / 'lib'], required: false)
  if nvrtc.found() and cc.has_header_symbol('cuda_runtime_api.h', 'cudaLibraryLoadData',
                                            dependencies: cuda_dep)
    nvrtc_dep = declare_dependency(
      compile_args: ['-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
                     '-DCUDA_ROOT="@0@"'.format(cuda_root)],
      dependencies: nvrtc,
    )
    view_programs += [['nvrtc', ['test_nvrtc.c'], nvrtc_dep, true]]
  endif
endif

foreach each : view_programs
  program = executable('test_' + each[0], each[1], dependencies: [race_dep, each[2]])
  if each[3]
    test(each[0] + '-cpu', program, suite: ['cpu', 'views'], timeout: 300,
         env: ['GPUCOLL_TEST_ON=cpu', 'OMP_WAIT_POLICY=passive'])
  endif
  test(each[0] + '-cuda', program, suite: ['gpu', 'views'], timeout: 120,
       env: ['GPUCOLL_TEST_ON=device'])
endforeach

# The view calls are inline, so only the tests need instrumenting. ThreadSanitizer cannot follow
# OpenMP's barriers, so the library gets one thread.
if get_option('b_sanitize') == 'none' and cc.has_link_argument('-fsanitize=thread')
  foreach name : raced
    program = executable('test_' + name + '_tsan', 'test_' + name + '.c', 'race.c',
                         c_args: ['-fsanitize=thread', '-g', '-O1'], link_args: '-fsanitize=thread',
                         dependencies: support_dep)
    test(name + '-tsan', program, suite: ['tsan', 'views'], timeout: 300,
         env: ['GPUCOLL_TEST_ON=cpu', 'GPUCOLL_TEST_SMALL=1', 'OMP_NUM_THREADS=1'])
  endforeach
endif
