python = import('python').find_installation(pure: false)
package_dir = python.get_install_dir() / 'gpucoll'

# A wheel holds just what has this tag.
tag = 'python-runtime'

install_subdir('gpucoll', install_dir: python.get_install_dir(), install_tag: tag,
               exclude_files: '_checkout.py', exclude_directories: '__pycache__')

# It loads the library by its path, and so is not linked with it.
if meson.version().version_compare('>=1.3.0')
  python.extension_module(
    '_native',
    files('native/block.c', 'native/call.c', 'native/cell.c', 'native/common.c', 'native/constants.c',
          'native/exchange.c', 'native/library.c', 'native/module.c', 'native/replay.c',
          'native/tensors.c'),
    include_directories: public_include,
    dependencies: [cc.find_library('dl', required: false), dependency('threads')],
    limited_api: '3.10',
    subdir: 'gpucoll',
    install: true,
    install_tag: tag,
  )
else
  error('The Python package needs Meson 1.3, which pip fetches by itself')
endif

# A wheel cannot hold the links of a versioned library, so the package gets a plain copy.
custom_target(
  'python-library',
  input: libgpucoll,
  output: 'libgpucoll.so',
  command: ['cp', '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: package_dir,
  install_tag: tag,
)

install_subdir(meson.project_source_root() / 'include', install_dir: package_dir, install_tag: tag)
