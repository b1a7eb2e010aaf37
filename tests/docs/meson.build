# A program must be built with the sanitizers of the library that it loads.
docs_compiler = cc.cmd_array()
if get_option('b_sanitize') != 'none'
  docs_compiler += '-fsanitize=' + get_option('b_sanitize')
endif
test('programs', find_program('python3'),
     args: [files('test_programs.py'), meson.project_source_root(), libgpucoll, docs_compiler],
     suite: 'docs', timeout: 120)
