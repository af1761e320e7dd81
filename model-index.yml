Import:
  - configs/spgnet/metafile.yml
