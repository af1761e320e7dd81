# DDNet's section 3.2, without the pyramid pooling module.
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(type="RGBDDataPreProcessor"),
    backbone=dict(
        type="InterleavedEncoder",
        rgb=dict(type="StagedVGG", pretrained=True),
        depth=dict(type="StagedVGG", pretrained=True, in_channels=1),
        main="depth",
        fuse=dict(type="WeightedSum", rgb_weight=0.5, depth_weight=1.0),
        dropout=0.5,
    ),
    decode_head=dict(
        type="DDNetHead",
        in_channels=[64, 128, 256, 512, 512],
        num_classes=40,
        stage_dropout=0.5,
        loss_decode=dict(type="ValidPixelCrossEntropy"),
    ),
    train_cfg=dict(),
    test_cfg=dict(mode="whole"),
)
