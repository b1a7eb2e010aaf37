if get_option('b_sanitize') == 'none'
  test('abi', find_program('python3'), args: [files('test_check.py'), libgpucoll], suite: 'abi',
       timeout: 120)
endif
