# Section 3.2's stock ResNet-50s, for which the decoder deconvolves. No published score.
_base_ = "./ddnet_nyu_resnet_resnet.py"
model = dict(
    backbone=dict(rgb=dict(pooled=False), depth=dict(pooled=False)),
    decode_head=dict(upsample="deconv"),
)
