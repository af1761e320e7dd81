# ResNet-50 for both.
_base_ = "./ddnet_nyu_resnet_vgg.py"
model = dict(backbone=dict(rgb=dict(type="StagedResNet")))
