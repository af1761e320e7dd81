# The recipe of nyuv2-small.
_base_ = ["../_base_/models/guided.py", "../_base_/datasets/nyuv2.py", "../_base_/runtime.py"]

load, encode = dict(type="LoadRGBD"), dict(type="EncodeDepth", encoding=dict(type="GeometryDepth"))
resize = dict(type="Resize", scale=(560, 420), keep_ratio=True)
label, pack = dict(type="LoadLabel"), dict(type="PackRGBDInputs")
# Colour takes two forms only, plain and mirrored, so that its features are computed once.
training = [load, dict(type="SimulateSensor"), encode, label, resize]
training += [dict(type="RandomFlip", prob=0.5), pack]
scoring = dict(pipeline=[load, encode, resize, label, pack])
train_dataloader = dict(batch_size=4, num_workers=0, dataset=dict(pipeline=training))
val_dataloader = dict(num_workers=0, dataset=scoring)
test_dataloader = dict(num_workers=0, dataset=scoring)
_base_.tta_pipeline[1].encoding.type = "GeometryDepth"
_base_.tta_pipeline[2].scale = (560, 420)
del load, encode, resize, label, pack, training, scoring  # A child could not override these.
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
