# ResNet-50 for depth, VGG-16 for colour.
_base_ = "./ddnet_nyu_vgg_vgg.py"
model = dict(
    backbone=dict(depth=dict(type="StagedResNet")),
    decode_head=dict(in_channels=[64, 256, 512, 1024, 2048]),
)
