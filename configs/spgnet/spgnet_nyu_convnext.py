# SPGNet with ConvNeXt-T in place of PVT-v2-B2, for where PVT's weights cannot be fetched.
_base_ = "../spgnet_nyu.py"
model = dict(
    backbone=dict(rgb=dict(name="convnext_tiny.fb_in1k")),
    neck=dict(rgb_channels=[96, 192, 384, 768], out_channels=[64, 128, 320, 512]),
)
