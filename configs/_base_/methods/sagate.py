# SA-Gate with ResNet-101 (Chen et al., ECCV 2020). It reads HHA.
_base_ = "../runtime.py"
importer = "sagate"
resnet = dict(type="DilatedResNet", name="resnet101s.gluon_in1k", pretrained=True)
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="RGBDDataPreProcessor",
        depth_mean=[0.485, 0.456, 0.406],
        depth_std=[0.229, 0.224, 0.225],
        size=None,
    ),
    backbone=dict(
        type="BidirectionalEncoder",
        rgb=dict(resnet),
        depth=dict(resnet),
        fuse=dict(type="SAGate"),
        shared_shortcuts=True,
    ),
    decode_head=dict(
        type="DeepLabHead",
        in_channels=[256, 2048],
        in_index=[0, 3],
        context_act=dict(type="LeakyReLU"),
        dropout_ratio=0.1,
        num_classes=40,
    ),
    auxiliary_head=dict(
        type="FCNHead",
        in_channels=2048,
        channels=512,
        num_convs=1,
        concat_input=False,
        norm_cfg=dict(type="BN"),
        align_corners=True,
        num_classes=40,
        loss_decode=dict(type="ValidPixelCrossEntropy", loss_weight=0.2),
    ),
    test_cfg=dict(mode="whole"),
)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.02, momentum=0.9, weight_decay=5e-4),
    paramwise_cfg=dict(norm_decay_mult=0, bias_decay_mult=0, bypass_duplicate=True),
)
param_scheduler = dict(type="WarmupPolyLR", warmup_share=0.025, by_epoch=False)
del resnet
