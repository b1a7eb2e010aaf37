# Suites: cpu, gpu (skipped without one), gpu-small-shared and api. tests/support/suite.h lists the
# environment variables that the test programs read.
support_sources = files(
  'support/arguments.c', 'support/arrays.c', 'support/call.c', 'support/chains.c',
  'support/device.c', 'support/random.c', 'support/reference.c', 'support/segments.c',
  'support/suite.c',
  'trials/bitset.c', 'trials/fixedvec.c', 'trials/hashset.c', 'trials/loop.c', 'trials/move.c',
  'trials/order.c', 'trials/rows.c', 'trials/runs.c', 'trials/scan.c', 'trials/set_model.c',
  'trials/span.c', 'trials/trials.c', 'trials/vecarray.c', 'trials/vectors.c',
)
support_deps = [gpucoll_dep, check_dep, math_dep, threads_dep]
support_args = ['-fno-strict-aliasing', '-DPROJECT_VERSION="@0@"'.format(meson.project_version())]
if have_cuda
  support_sources += cuda_objects.process('support/occupy.cu', extra_args: '-DTESTS_HAVE_CUDA')
  support_deps += cuda_dep
  support_args += '-DTESTS_HAVE_CUDA'
  check_args = ['--extended-lambda', '-DTESTS_HAVE_CUDA',
                '-I' + check_dep.get_variable(pkgconfig: 'includedir', default_value: '.')]
endif
support_dep = declare_dependency(
  # Nothing refers to a trial but its own constructor.
  link_whole: static_library('support', support_sources, c_args: support_args, dependencies: support_deps),
  compile_args: support_args,
  dependencies: support_deps,
)

# These compare kernels with the reference, so they also run on each narrower set of instructions,
# and with the shared memory of the smallest cards. With few multiprocessors and a small cache, short
# inputs take the paths of long ones.
kernel_suites = ['bitset', 'bodies', 'fixedvec', 'floats', 'hashset', 'loop', 'move', 'order', 'rows',
                 'runs', 'scan', 'vecarray']
other_suites = ['arguments', 'context', 'cpu', 'faults', 'loop_errors', 'memory', 'no_device', 'process',
                'sequences', 'span', 'strided', 'texture']
gpu_only_suites = have_cuda ? ['freeing', 'graphs', 'sharing', 'sizes', 'streams', 'trim'] : []

subdir('bodies')

foreach name : kernel_suites + other_suites + gpu_only_suites
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: [support_dep, openmp_dep],
                       link_with: name == 'bodies' ? compiled_bodies : [])
  # Each run: its name, its suite and its environment.
  runs = []
  if name not in gpu_only_suites
    runs += [['cpu', 'cpu', ['GPUCOLL_TEST_ON=cpu']]]
  endif
  if name in kernel_suites
    runs += [
      ['portable', 'cpu', ['GPUCOLL_TEST_ON=cpu', 'GPUCOLL_CPU=portable', 'GPUCOLL_TEST_SEED=1']],
      ['avx2', 'cpu', ['GPUCOLL_TEST_ON=cpu', 'GPUCOLL_CPU=avx2', 'GPUCOLL_TEST_SEED=2']],
      ['device', 'gpu', ['GPUCOLL_TEST_ON=device']],
      ['staged', 'gpu', ['GPUCOLL_TEST_ON=host,mixed']],
      ['small-shared', 'gpu-small-shared',
       ['GPUCOLL_TEST_ON=device', 'GPUCOLL_SHARED_MEMORY=49152', 'GPUCOLL_TEST_SEED=1']],
    ]
  elif name not in ['cpu', 'no_device']
    runs += [['cuda', 'gpu', ['GPUCOLL_TEST_ON=device,host,mixed']]]
  endif
  if name in kernel_suites + ['graphs', 'memory', 'streams']
    runs += [['narrow', 'gpu', ['GPUCOLL_TEST_ON=device', 'GPUCOLL_MULTIPROCESSORS=2',
                                'GPUCOLL_L2_CACHE=65536', 'GPUCOLL_TEST_SEED=2']]]
  endif
  if name in ['freeing', 'graphs', 'sequences', 'sharing', 'streams', 'trim']
    runs += [['no-pools', 'gpu', ['GPUCOLL_TEST_ON=device', 'GPUCOLL_MEMORY_POOLS=0', 'GPUCOLL_TEST_SEED=3']]]
  endif
  foreach run : runs
    # Tests run side by side, so idle threads must not spin.
    test(name + '-' + run[0], program, suite: run[1], env: run[2] + 'OMP_WAIT_POLICY=passive',
         timeout: run[1] == 'cpu' ? 300 : 120, priority: run[0] == 'device' ? 1 : 0,
         is_parallel: name != 'trim')
  endforeach
endforeach

include_dir = meson.project_source_root() / 'include'
test('exports', find_program('exports.sh'), suite: 'api',
     args: [libgpucoll, include_dir, shared_libstdcxx ? 'libcuda' : 'libcuda|libstdc'])
headers = find_program('headers.sh')
test('headers-c', headers, args: [include_dir, cc.cmd_array(), '-xc', '-std=c11'], suite: 'api')
cxx = find_program('c++', required: false)
if cxx.found()
  test('headers-c++', headers, args: [include_dir, cxx.full_path(), '-xc++', '-std=c++17'], suite: 'api')
endif

if get_option('b_sanitize') == 'none'
  typed_array = find_program('typed_array.sh')
  test('typed-array-c', typed_array, suite: 'api', args: [libgpucoll, include_dir, cc.cmd_array(), '-xc', '-std=c11'])
  if cxx.found()
    test('typed-array-c++', typed_array, suite: 'api',
         args: [libgpucoll, include_dir, cxx.full_path(), '-xc++', '-std=c++11'])
  endif
endif

# The library hides its insides, so these tests link their objects.
foreach name : ['core', 'helpers']
  test(name, executable('test_' + name, 'test_' + name + '.c', include_directories: private_include,
                        objects: libgpucoll.extract_all_objects(recursive: true),
                        dependencies: [support_dep, openmp_dep], link_with: cpu_loops),
       suite: 'cpu', env: 'GPUCOLL_TEST_ON=cpu', timeout: 120)
endforeach
test('layout', find_program('python3'), args: files('layout/test_includes.py'), suite: 'api')
if have_cuda
  test('registers', find_program('python3'), suite: 'api', timeout: 600,
       args: [files('layout/test_registers.py'), nvcc.full_path(), '-arch=sm_' + newest_arch,
              '-I' + meson.project_source_root() / 'include', kernel_args, machine_args])
endif

subdir('driver')
subdir('views')
if have_cuda
  pipeline = cuda_objects.process('test_pipeline.cu', extra_args: kernel_args + check_args)
  test('pipeline-cuda', executable('test_pipeline', pipeline, dependencies: race_dep), suite: 'gpu')
endif
subdir('examples')
subdir('fortran')
subdir('rust')
subdir('dlopen')
subdir('install')
subdir('abi')
subdir('docs')
