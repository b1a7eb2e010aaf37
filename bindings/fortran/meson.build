have_fortran = add_languages('fortran', required: get_option('fortran'), native: false)
if have_fortran
  fc = meson.get_compiler('fortran')
  # Version 12 rewrote how gfortran passes array sections. Other compilers are used only on request.
  is_suited = fc.get_id() == 'gcc' ? fc.version().version_compare('>=12') : get_option('fortran').enabled()
  have_fortran = get_option('fortran').require(
    is_suited, error_message: 'the module needs gfortran 12 or later').allowed()
endif
if not have_fortran
  subdir_done()
endif

include_folder = meson.project_source_root() / 'include'
preprocessed_header = custom_target(
  input: include_folder / 'gpucoll/gpucoll.h',
  output: 'gpucoll.i',
  depfile: 'gpucoll.d',
  command: [cc.cmd_array(), '-E', '-P', '-I' + include_folder, '-MD', '-MF', '@DEPFILE@',
            '-MT', '@OUTPUT@', '@INPUT@', '-o', '@OUTPUT@'],
)

# gfortran does not look for modules in /usr/include, which pkg-config would leave out.
module_folder = get_option('includedir') / 'gpucoll/fortran'
module_source = custom_target(
  input: ['generate.py', 'gpucoll.f90.in', preprocessed_header],
  output: 'gpucoll.f90',
  depend_files: ['arrays.py', 'header.py', 'source.py'],
  command: [find_program('python3'), '-B', '@INPUT@'],
  capture: true,
  install: true,
  install_dir: module_folder,
  install_tag: 'devel',
)

fortran_library = static_library('gpucoll-fortran', module_source,
                                 fortran_args: fc.get_supported_arguments('-std=f2018'), install: true)
gpucoll_fortran_dep = declare_dependency(link_with: fortran_library, dependencies: gpucoll_dep)
meson.override_dependency('gpucoll-fortran', gpucoll_fortran_dep)

# Meson leaves a module's file in its library's private folder, and has no way to install it.
module_file = custom_target(
  output: 'gpucoll.mod',
  depends: fortran_library,
  command: ['cp', fortran_library.full_path() + '.p/gpucoll.mod', '@OUTPUT@'],
  install: true,
  install_dir: module_folder,
  install_tag: 'devel',
)

import('pkgconfig').generate(
  libraries: ['-L${libdir}', '-lgpucoll-fortran', '-lgpucoll'],
  subdirs: 'gpucoll/fortran',
  name: 'gpucoll-fortran',
  description: 'The Fortran module of gpucoll',
)
