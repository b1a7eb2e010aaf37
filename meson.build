project('gpucoll', 'c', version: '0.3.0', meson_version: '>=1.0.0',
        default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', language: 'c')
public_include = include_directories('include')
openmp_dep = dependency('openmp')
threads_dep = dependency('threads')
math_dep = cc.find_library('m', required: false)

subdir('kernels')
subdir('src')
if get_option('python')
  subdir('bindings/python')
endif
subdir('bindings/fortran')
subdir('cmake')

if not meson.is_subproject()
  if get_option('examples')
    subdir('examples')
  endif
  if get_option('bench')
    subdir('bench')
  endif
  check_dep = dependency('check', required: get_option('tests'))
  if check_dep.found()
    subdir('tests')
  endif
endif
