configure_file(input: 'gpucoll.pc.in', output: 'gpucoll.pc', configuration: {
  'version': meson.project_version(),
  'build': meson.project_build_root(),
  'source': meson.project_source_root(),
})

have_rust = (find_program('cargo', required: false).found() and
             run_command('sh', '-c', 'ls -d /usr/share/cargo/registry/bindgen-*', check: false).returncode() == 0)
# Rust's programs are not built with the sanitizers, and so cannot load a library that is.
if have_rust and get_option('b_sanitize') == 'none'
  test('rust', find_program('python3'), suite: 'rust', timeout: 600, args: files('test_crate.py'),
       env: {'GPUCOLL_BUILD': meson.project_build_root()}, depends: libgpucoll)
endif
