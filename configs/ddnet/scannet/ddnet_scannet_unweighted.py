# Figure 5: DDN.
_base_ = "./ddnet_scannet_weighted.py"
model = dict(backbone=dict(fuse=dict(rgb_weight=1.0)))
