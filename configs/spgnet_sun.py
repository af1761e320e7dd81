# SPGNet on SUN RGB-D, as published.
_base_ = [
    "./_base_/models/spgnet.py",
    "./_base_/datasets/sunrgbd.py",
    "./_base_/protocols/spgnet.py",
    "./_base_/runtime.py",
]
model = dict(decode_head=dict(num_classes=37))
