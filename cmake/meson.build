# The package finds the library relative to itself, so an installed tree can be moved.
cmake_dir = get_option('prefix') / get_option('libdir') / 'cmake' / 'gpucoll'
cmake_values = {
  'cmake_dir': cmake_dir,
  'include_dir': get_option('prefix') / get_option('includedir'),
  'version': meson.project_version(),
}
foreach name : ['gpucollConfig.cmake', 'gpucollConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values, format: 'cmake@',
                 install_dir: cmake_dir, install_tag: 'devel')
endforeach
