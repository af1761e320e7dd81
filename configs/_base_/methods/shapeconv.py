# ShapeConv in DeepLabv3+ with ResNeXt-101 (Cao et al., ICCV 2021). It reads HHA.
_base_ = "../runtime.py"
importer = "shapeconv"
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="RGBDDataPreProcessor",
        depth_mean=[0.485, 0.456, 0.406],
        depth_std=[0.229, 0.224, 0.225],
        size=None,
    ),
    backbone=dict(
        type="SingleEncoder",
        reads="both",
        backbone=dict(
            type="DilatedResNet",
            name="resnext101_32x8d.tv_in1k",
            in_chans=6,
            conv_cfg=dict(type="ShapeConv"),
            pretrained=True,
        ),
    ),
    decode_head=dict(
        type="DeepLabHead",
        in_channels=[256, 2048],
        in_index=[0, 3],
        conv_cfg=dict(type="ShapeConv"),
        context_dropout=0.1,
        num_classes=40,
    ),
    test_cfg=dict(mode="whole"),
)
optim_wrapper = dict(
    type="OptimWrapper", optimizer=dict(type="SGD", lr=0.007, momentum=0.9, weight_decay=1e-4)
)
param_scheduler = dict(type="PolyLR", power=0.9, eta_min=0.002, by_epoch=False)
