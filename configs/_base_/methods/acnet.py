# ACNet (Hu et al., ICIP 2019). It reads MetricDepth.
_base_ = "../runtime.py"
importer = "acnet"
resnet = dict(type="TimmPyramid", name="resnet50.tv_in1k", out_indices=(0, 1, 2, 3, 4))
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="RGBDDataPreProcessor", depth_mean=[0.2842], depth_std=[0.0993], size=None
    ),
    backbone=dict(
        type="ThreeStreamEncoder",
        rgb=dict(resnet, pretrained=True),
        depth=dict(resnet, pretrained=True, in_chans=1),
        fuse=dict(type="ExcitedSum", reduction=None),
    ),
    decode_head=dict(type="ACNetHead", in_channels=[64, 256, 512, 1024, 2048], num_classes=40),
    test_cfg=dict(mode="whole"),
)
optim_wrapper = dict(
    type="OptimWrapper", optimizer=dict(type="SGD", lr=2e-3, momentum=0.9, weight_decay=1e-4)
)
param_scheduler = dict(type="StepLR", step_size=100, gamma=0.8, convert_to_iter_based=True)
custom_hooks = [dict(type="MedianFrequencyHook")]
del resnet
