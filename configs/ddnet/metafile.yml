Collections:
  - Name: DDNet
    README: docs/ddnet.md
Models:
  - Name: ddnet_nyu
    In Collection: DDNet
    Config: configs/ddnet_nyu.py
  - Name: ddnet_scannet
    In Collection: DDNet
    Config: configs/ddnet_scannet.py
