# It has the command's name, and so needs a folder of its own.
custom_target(
  'completion',
  output: 'clstream',
  command: [command, 'bash-completion'],
  install_dir: get_option('datadir') / 'bash-completion/completions',
  kwargs: as_printed,
)
