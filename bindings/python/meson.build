python = import('python').find_installation(pure: false)
package_dir = python.get_install_dir() / 'gpucoll'

# A wheel holds just what has this tag.
tag = 'python-runtime'

python.install_sources(
  'gpucoll/__init__.py',
  'gpucoll/_bitset.py',
  'gpucoll/_call.py',
  'gpucoll/_container.py',
  'gpucoll/_context.py',
  'gpucoll/_dlpack.py',
  'gpucoll/_dtypes.py',
  'gpucoll/_elementwise.py',
  'gpucoll/_frameworks.py',
  'gpucoll/_headers.py',
  'gpucoll/_library.py',
  'gpucoll/_move.py',
  'gpucoll/_order.py',
  'gpucoll/_scan.py',
  'gpucoll/_vectors.py',
  'gpucoll/py.typed',
  subdir: 'gpucoll',
  install_tag: tag,
)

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
