# Suites: cpu, gpu (skipped without one), gpu-small-shared and api. tests/support/suite.h lists the
# environment variables that the test programs read.
support_sources = files(
  'support/arguments.c', 'support/arrays.c', 'support/call.c', 'support/chains.c',
  'support/device.c', 'support/random.c', 'support/reference.c', 'support/suite.c',
  'trials/bitset.c', 'trials/fixedvec.c', 'trials/move.c', 'trials/order.c', 'trials/scan.c',
  'trials/span.c', 'trials/trials.c', 'trials/vecarray.c', 'trials/vectors.c',
)
support_deps = [gpucoll_dep, check_dep, math_dep, threads_dep]
support_args = ['-fno-strict-aliasing', '-DPROJECT_VERSION="@0@"'.format(meson.project_version())]
if have_cuda
  support_sources += cuda_objects.process('support/occupy.cu', extra_args: '-DTESTS_HAVE_CUDA')
  support_deps += cuda_dep
  support_args += '-DTESTS_HAVE_CUDA'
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
kernel_suites = ['bitset', 'fixedvec', 'move', 'order', 'scan', 'vecarray']
other_suites = ['arguments', 'context', 'cpu', 'memory', 'no_device', 'process', 'sequences', 'span', 'texture']
gpu_only_suites = have_cuda ? ['graphs', 'sizes', 'streams'] : []

foreach name : kernel_suites + other_suites + gpu_only_suites
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: [support_dep, openmp_dep])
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
  foreach run : runs
    # Tests run side by side, so idle OpenMP threads must not spin.
    test(name + '-' + run[0], program, suite: run[1], env: run[2] + 'OMP_WAIT_POLICY=passive',
         timeout: run[1] == 'cpu' ? 300 : 120, priority: run[0] == 'device' ? 1 : 0)
  endforeach
endforeach

include_dir = meson.project_source_root() / 'include'
test('exports', find_program('exports.sh'), args: [libgpucoll, include_dir], suite: 'api')
headers = find_program('headers.sh')
test('headers-c', headers, args: [include_dir, cc.cmd_array(), '-xc', '-std=c11'], suite: 'api')
cxx = find_program('c++', required: false)
if cxx.found()
  test('headers-c++', headers, args: [include_dir, cxx.full_path(), '-xc++', '-std=c++17'], suite: 'api')
endif

# The library hides its insides, so this test links their objects.
test('core', executable('test_core', 'test_core.c', objects: libgpucoll.extract_all_objects(recursive: true),
                        include_directories: private_include,
                        dependencies: [support_dep, openmp_dep], link_with: cpu_loops),
     suite: 'cpu', env: 'GPUCOLL_TEST_ON=cpu')
test('layout', find_program('python3'), args: files('layout/test_includes.py'), suite: 'api')

subdir('views')
subdir('examples')
subdir('dlopen')
subdir('install')
subdir('abi')
subdir('docs')
