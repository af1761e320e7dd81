Import:
  - configs/spgnet/metafile.yml
  - configs/ddnet/metafile.yml
