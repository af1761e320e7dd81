Collections:
  - Name: SPGNet
    Paper:
      URL: https://doi.org/10.3390/jimaging12080394
    README: docs/spgnet.md
Models:
  - Name: spgnet_nyu
    In Collection: SPGNet
    Config: configs/spgnet_nyu.py
  - Name: spgnet_nyu_convnext
    In Collection: SPGNet
    Config: configs/spgnet/spgnet_nyu_convnext.py
  - Name: spgnet_nyu_laptop
    In Collection: SPGNet
    Config: configs/spgnet/spgnet_nyu_laptop.py
  - Name: spgnet_sun
    In Collection: SPGNet
    Config: configs/spgnet_sun.py
