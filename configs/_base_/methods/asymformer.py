# AsymFormer (Du et al., CVPR Workshops 2024). It reads MetricDepth.
_base_ = "../runtime.py"
importer = "asymformer"
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="RGBDDataPreProcessor", depth_mean=[0.2842], depth_std=[0.0993], size=None
    ),
    backbone=dict(
        type="AsymmetricEncoder",
        rgb=dict(
            type="TimmPyramid", name="convnext_tiny.fb_in1k", drop_path_rate=0.3, pretrained=True
        ),
        depth=dict(type="MiT", size="b0", in_chans=1),
        fuse=dict(type="SelectiveAttention"),
    ),
    decode_head=dict(type="MLPHead", in_channels=[32, 64, 160, 256], channels=256, num_classes=40),
    test_cfg=dict(mode="whole"),
)
optim_wrapper = dict(type="OptimWrapper", optimizer=dict(type="AdamW", lr=5e-5, weight_decay=0.01))
param_scheduler = dict(type="WarmupPolyLR", warmup_share=0.008, by_epoch=False)
