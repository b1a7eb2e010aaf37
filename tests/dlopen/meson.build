# What these load cannot be a sanitized library, whose runtime has to come first.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

dlopen_example = static_library('dlopen_example', '../../examples/dlopen/ranks.c',
                                c_args: '-Dmain=run_example', include_directories: public_include)
dlopen_loading = executable('loading', 'loading.c', link_with: dlopen_example,
                            dependencies: cc.find_library('dl'))
test('dlopen', find_program('python3'), suite: 'dlopen', timeout: 300,
     args: [files('test_dlopen.py'), libgpucoll, dlopen_loading, have_cuda ? 'cuda' : 'cpu'])
