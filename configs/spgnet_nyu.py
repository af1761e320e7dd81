# SPGNet on NYU Depth V2, as published.
_base_ = [
    "./_base_/models/spgnet.py",
    "./_base_/datasets/nyuv2.py",
    "./_base_/protocols/spgnet.py",
    "./_base_/runtime.py",
]
