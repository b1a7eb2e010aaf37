# The reference for the language is the C compiler. It is told to wrap and to round as the library does.
compiled_bodies = static_library(
  'bodies',
  custom_target('bodies.c', output: 'bodies.c', capture: true,
                command: [find_program('python3'), files('generate.py'), '400']),
  c_args: ['-fwrapv', '-ffp-contract=off', '-w'],
  override_options: ['optimization=0', 'b_sanitize=none'],
  include_directories: public_include,
)
