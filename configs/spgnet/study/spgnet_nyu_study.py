# SPGNet for ten minutes on one core, so that a laptop can run the ablation over several seeds.
_base_ = "../spgnet_nyu_laptop.py"
backbone, channels = dict(name="convnext_atto.d2_in1k"), [40, 80, 160, 320]
model = dict(
    data_preprocessor=dict(size=(120, 160)),
    backbone=dict(rgb=backbone, depth=backbone),
    neck=dict(rgb_channels=channels, depth_channels=channels),
    decode_head=dict(channels=64),
)

# Labels are scored at 120x160 too. Each epoch is validated, on frames held out of training.
scoring = [
    *_base_.test_dataloader.dataset.pipeline[:2],
    dict(type="LoadLabel"),
    dict(type="Resize", scale=(160, 120)),
    dict(type="PackRGBDInputs"),
]
train_dataloader = dict(dataset=dict(split="fit"))
val_dataloader = dict(dataset=dict(split="val", pipeline=scoring))
test_dataloader = dict(dataset=dict(pipeline=scoring))
test_evaluator = dict(extras=["boundaries", "sizes"])
_base_.train_dataloader.dataset.pipeline[3].factors = [0.25, 0.275, 0.3]
_base_.train_dataloader.dataset.pipeline[5].crop_size = (120, 160)
_base_.tta_pipeline[2].scale = (160, 120)
train_cfg = dict(val_interval=1)
del backbone, channels, scoring  # Overriding these in a child would change nothing.
