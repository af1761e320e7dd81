# SPGNet for ten minutes on one core, so that a laptop can run the ablation over several seeds.
_base_ = "../spgnet_nyu_laptop.py"
backbone, channels = dict(name="convnext_atto.d2_in1k"), [40, 80, 160, 320]
model = dict(
    backbone=dict(rgb=backbone, depth=backbone),
    neck=dict(rgb_channels=channels, depth_channels=channels),
    decode_head=dict(channels=64),
)

# Labels are scored at 120x160 too. Each epoch is validated, on frames held out of training.
val_pipeline = [
    dict(type="LoadRGBD"),
    dict(type="EncodeDepth", encoding=dict()),
    dict(type="LoadLabel"),
    dict(type="Resize"),
    dict(type="PackRGBDInputs"),
]
tta_pipeline = [
    dict(type="Resize") if step["type"] == "Resize" else step for step in _base_.tta_pipeline
]
train_pipeline = [
    dict(step, factors=[0.25, 0.275, 0.3]) if step["type"] == "RandomScale" else step
    for step in _base_.train_pipeline
]
data = dict(crop_size=(120, 160), test_size=(120, 160))
train_dataloader = dict(dataset=dict(data, split="fit", pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(data, split="val", pipeline=val_pipeline))
test_dataloader = dict(dataset=dict(data, pipeline=val_pipeline))
test_evaluator = dict(extras=["boundaries", "sizes"])
train_cfg = dict(val_interval=1)
del backbone, channels, data
