# Finds the toolkit, and gives the rest of the build:
#   have_cuda     whether CUDA code is built
#   cuda_root     the toolkit's folder
#   cuda_dep      the CUDA headers and the static runtime, for C code and for linking
#   cuda_objects  a generator from .cu files to objects
# Meson's own CUDA language links the shared runtime and misses changes to headers.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
if not have_cuda
  subdir_done()
endif

# nvcc may be a link or a wrapper, so ask it where it lives.
nvcc_plan = run_command(nvcc, '--dryrun', '-c', '-x', 'cu', '/dev/null', check: true).stderr()
cuda_root = nvcc_plan.split('#$ _HERE_=')[1].split('\n')[0] / '..'
cuda_includes = []
if nvcc_plan.contains('#$ INCLUDES="-I')
  cuda_includes = ['-isystem', nvcc_plan.split('#$ INCLUDES="-I')[1].split('"')[0]]
endif
cuda_dep = declare_dependency(
  compile_args: cuda_includes,
  dependencies: [
    cc.find_library('cudart_static', dirs: [cuda_root / 'lib64', cuda_root / 'lib']),
    cc.find_library('dl'),
    cc.find_library('rt'),
    threads_dep,
    math_dep,
  ],
  link_args: ['-l:libstdc++.a'],
)

gpu_archs = get_option('gpu_archs')
if gpu_archs.length() == 0
  known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  foreach arch : ['75', '80', '90', '100', '120']
    if 'sm_' + arch in known
      gpu_archs += arch
    endif
  endforeach
endif

nvcc_args = ['-std=c++17', '-O3', '--threads=0', '-Xcompiler=-fPIC,-Wall,-Wextra',
             '-I' + meson.project_source_root() / 'include']
foreach arch : gpu_archs
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
endforeach
nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[-1])
if get_option('werror')
  nvcc_args += ['-Werror=all-warnings', '-Xcompiler=-Werror']
endif

cuda_objects = generator(
  nvcc,
  output: '@BASENAME@.cu.o',
  depfile: '@BASENAME@.cu.d',
  arguments: nvcc_args + ['@EXTRA_ARGS@', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
)
