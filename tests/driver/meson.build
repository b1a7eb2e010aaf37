driver_deps = [support_dep, cc.find_library('dl')]
old_driver = shared_module('cuda', 'old_driver.c', name_suffix: 'so.1',
                           link_args: '-Wl,-soname,libcuda.so.1')
test('old-driver', executable('test_old_driver', 'test_old_driver.c', dependencies: driver_deps),
     suite: 'cpu', env: {'OLD_DRIVER': old_driver.full_path()}, depends: old_driver)

if have_cuda
  foreach name : ['contexts', 'cpu_only']
    test(name + '-cuda', executable('test_' + name, 'test_' + name + '.c', dependencies: driver_deps),
         suite: 'gpu', timeout: 120)
  endforeach
endif
