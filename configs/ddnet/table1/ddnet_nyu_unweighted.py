# DDN: both modalities count alike.
_base_ = "../../ddnet_nyu.py"
model = dict(backbone=dict(fuse=dict(rgb_weight=1.0)))
