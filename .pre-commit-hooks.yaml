- id: muster-check
  name: muster check
  description: Finds the faults in Muster models, without running them. It needs `muster` on the path.
  language: system
  entry: muster check
  # A change to a module, a header or a table can break a model that did not change, so the whole folder is checked.
  args: [.]
  pass_filenames: false
  always_run: true
- id: muster-fmt
  name: muster fmt
  description: Lays out Muster models in the standard way. It needs `muster` on the path.
  language: system
  entry: muster fmt
  files: \.muster$
