# ESANet-R34-NBt1D (Seichter et al., ICRA 2021). It reads MetricDepth.
_base_ = "../runtime.py"
importer = "esanet"
resnet = dict(type="FactorisedResNet", pretrained="pretrained/r34_NBt1D.pth")
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="RGBDDataPreProcessor", depth_mean=[0.2842], depth_std=[0.1417], size=None
    ),
    backbone=dict(
        type="InterleavedEncoder",
        rgb=dict(resnet),
        depth=dict(resnet, in_chans=1),
        fuse=dict(type="ExcitedSum"),
        main="rgb",
        dropout=0,
    ),
    decode_head=dict(
        type="ESANetHead", in_channels=[64, 128, 256, 512], in_index=[1, 2, 3, 4], num_classes=40
    ),
    test_cfg=dict(mode="whole"),
)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.01, momentum=0.9, weight_decay=1e-4, nesterov=True),
)
param_scheduler = dict(type="OneCycleLR", eta_max=0.01, pct_start=0.1, by_epoch=False)
custom_hooks = [dict(type="MedianFrequencyHook")]
del resnet
