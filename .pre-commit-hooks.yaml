- id: jensen
  name: jensen check
  description: Fails if averaging first changes the result of a named expression too much.
  entry: jensen check
  language: python
  pass_filenames: false
  files: '(^|/)(jensen|pyproject)\.toml$|\.(nc|csv|json|gz)$|\.zarr/'
