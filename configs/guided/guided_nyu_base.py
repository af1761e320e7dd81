# The recipe of nyuv2-base.
_base_ = "./guided_nyu_small.py"
model = dict(backbone=dict(rgb=dict(name="vit_base_patch14_dinov2.lvd142m")))
