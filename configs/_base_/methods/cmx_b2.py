# CMX with MiT-B2 (Zhang et al., T-ITS 2023). It reads HHA.
_base_ = "./adamw.py"
importer = "cmx"
weights = "https://download.openmmlab.com/mmsegmentation/v0.5/pretrain/segformer/"
mit = dict(type="MiT", size="b2", pretrained=weights + "mit_b2_20220624-66e8bf70.pth")
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="RGBDDataPreProcessor",
        depth_mean=[0.485, 0.456, 0.406],
        depth_std=[0.229, 0.224, 0.225],
        size=None,
    ),
    backbone=dict(
        type="InterleavedEncoder",
        rgb=dict(mit),
        depth=dict(mit),
        correct=dict(type="FeatureRectification"),
        fuse=dict(type="ContextExchange", num_heads=[1, 2, 5, 8]),
        main=None,
        dropout=0,
    ),
    decode_head=dict(
        type="MLPHead", in_channels=[64, 128, 320, 512], channels=512, eps=1e-3, num_classes=40
    ),
    test_cfg=dict(mode="whole"),
)
del weights, mit
