# Finds the toolkit, and gives the rest of the build:
#   have_cuda         whether CUDA code is built
#   cuda_root         the toolkit's folder
#   cuda_dep          the CUDA headers and the static runtime, for C code and for linking
#   cuda_objects      a generator from .cu files to objects
#   shared_libstdcxx  whether the library needs libstdc++.so
# Meson's own CUDA language links the shared runtime and misses changes to headers.
have_cuda = false
shared_libstdcxx = false
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if not nvcc.found()
  subdir_done()
endif

# What makes the toolkit unusable is found here, and not halfway through the build.
obstacle = ''
nvcc_release = run_command(nvcc, '--version', check: false).stdout().split('release ').get(1, '0').split(',')[0]
if nvcc_release.version_compare('<12.4')
  obstacle = '@0@ is from CUDA @1@, and 12.4 or later is needed'.format(nvcc.full_path(), nvcc_release)
else
  nvcc_trial = run_command(nvcc, '-std=c++17', '-E', '-x', 'cu', '/dev/null', '-o', '/dev/null', check: false)
  if nvcc_trial.returncode() != 0
    obstacle = 'nvcc does not work with this C++ compiler:\n' + nvcc_trial.stderr().strip()
  endif
endif
if obstacle == ''
  # nvcc may be a link or a wrapper, so ask it where it lives.
  nvcc_plan = run_command(nvcc, '--dryrun', '-c', '-x', 'cu', '/dev/null', check: true).stderr()
  cuda_root = nvcc_plan.split('#$ _HERE_=')[1].split('\n')[0] / '..'
  cudart = cc.find_library('cudart_static', dirs: [cuda_root / 'lib64', cuda_root / 'lib'], required: false)
  if not cudart.found()
    obstacle = 'the toolkit in @0@ has no libcudart_static.a'.format(cuda_root)
  endif
endif
if obstacle != '' and get_option('cuda').enabled()
  error('Cannot build for CUDA: ' + obstacle)
elif obstacle != ''
  warning('Building for the CPU alone: ' + obstacle)
  subdir_done()
endif
have_cuda = true

cuda_includes = []
if nvcc_plan.contains('#$ INCLUDES="-I')
  cuda_includes = ['-isystem', nvcc_plan.split('#$ INCLUDES="-I')[1].split('"')[0]]
endif
shared_libstdcxx = not cc.links('int main(void) { return 0; }', args: '-l:libstdc++.a', name: 'static libstdc++')
if shared_libstdcxx
  warning('There is no libstdc++.a, so the library will need the shared libstdc++ to load')
endif
cuda_dep = declare_dependency(
  compile_args: cuda_includes,
  dependencies: [cudart, cc.find_library('dl'), cc.find_library('rt'), threads_dep, math_dep],
  link_args: shared_libstdcxx ? '-lstdc++' : '-l:libstdc++.a',
)

gpu_archs = get_option('gpu_archs')
known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
whose = ''
if gpu_archs == ['native']
  gpu_archs = []
  nvidia_smi = find_program('nvidia-smi', required: false)
  if nvidia_smi.found()
    cards = run_command(nvidia_smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
    foreach arch : cards.stdout().replace('.', '').split()
      if 'sm_' + arch in known and arch not in gpu_archs
        gpu_archs += arch
      endif
    endforeach
  endif
  whose = gpu_archs.length() > 0 ? ', which this machine has' : ', since this machine has no GPU that nvcc knows'
endif
if gpu_archs.length() == 0
  foreach arch : ['75', '80', '90', '100', '120']
    if 'sm_' + arch in known
      gpu_archs += arch
    endif
  endforeach
endif
message('Building kernels for GPU generation ' + ', '.join(gpu_archs) + whose + '. -Dgpu_archs chooses others.')

nvcc_args = ['-std=c++17', '-O3', '--threads=0', '-Xcompiler=-fPIC,-Wall,-Wextra',
             '-I' + meson.project_source_root() / 'include']
oldest_arch = gpu_archs[0]
newest_arch = gpu_archs[0]
foreach arch : gpu_archs
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  oldest_arch = arch.version_compare('<' + oldest_arch) ? arch : oldest_arch
  newest_arch = arch.version_compare('>' + newest_arch) ? arch : newest_arch
endforeach
# The driver compiles PTX for a GPU that has no machine code here: the newest for later generations,
# and the oldest for those between, such as the Jetsons.
foreach arch : oldest_arch == newest_arch ? [oldest_arch] : [oldest_arch, newest_arch]
  nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(arch)
endforeach
if get_option('werror')
  nvcc_args += ['-Werror=all-warnings', '-Xcompiler=-Werror']
endif

cuda_objects = generator(
  nvcc,
  output: '@BASENAME@.cu.o',
  depfile: '@BASENAME@.cu.d',
  arguments: nvcc_args + ['@EXTRA_ARGS@', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
)
