if have_fortran and get_option('examples')
  calls = executable('calls', 'calls.f90', dependencies: gpucoll_fortran_dep)
  test('fortran', find_program('python3'), suite: 'examples', timeout: 120,
       args: [files('test_module.py'), meson.project_build_root(), fc.cmd_array()],
       depends: [calls, fortran_examples, module_file])
endif
