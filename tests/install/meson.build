# This builds its own copies of the library, so sanitizers would add nothing.
if get_option('b_sanitize') == 'none'
  test('install', find_program('python3'), suite: 'install', timeout: 900, priority: 1,
       env: {'LANGUAGES': (have_fortran ? 'fortran ' : '') + (have_rust ? 'rust' : '')},
       args: [files('test_install.py'), meson.project_build_root() / 'meson-private/gpucoll.pc'])
  test('set-up', find_program('python3'), suite: 'install', timeout: 300, args: files('test_setup.py'))
endif
