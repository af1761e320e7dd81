# VGG-16 for depth, ResNet-50 for colour.
_base_ = "./ddnet_nyu_vgg_vgg.py"
model = dict(backbone=dict(rgb=dict(type="StagedResNet")))
