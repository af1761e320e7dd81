# The recipe of nyuv2-small.
_base_ = ["../_base_/models/guided.py", "../_base_/datasets/nyuv2.py", "../_base_/runtime.py"]

# Colour takes two forms only, plain and mirrored, so that its features are computed once.
train_pipeline = [
    dict(type="LoadRGBD"),
    dict(type="SimulateSensor"),
    dict(type="EncodeDepth", encoding=dict()),
    dict(type="LoadLabel"),
    dict(type="Resize", keep_ratio=True),
    dict(type="RandomFlip", prob=0.5),
    dict(type="PackRGBDInputs"),
]
data = dict(depth_encoding=dict(type="GeometryDepth"), crop_size=(420, 560), test_size=(420, 560))
train_dataloader = dict(batch_size=4, num_workers=0, dataset=dict(data, pipeline=train_pipeline))
val_dataloader = test_dataloader = dict(num_workers=0, dataset=data)
del data
custom_hooks = [dict(type="FeatureCacheHook")]

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="TimmMuon", lr=2e-3, weight_decay=0.1, nesterov=True),
    paramwise_cfg=dict(flat_decay_mult=0, custom_keys={"log_scale": dict(decay_mult=0)}),
)
param_scheduler = dict(type="WarmupPolyLR", warmup_share=0.1, power=1, by_epoch=False)
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=8, val_interval=8)
val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")
val_evaluator = dict(type="ConfusionMetric")
test_evaluator = dict(type="ConfusionMetric")
