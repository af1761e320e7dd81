# Frames are stretched to the test size, and their labels are scored at that size too.
_base_ = "./nyuv2.py"
load = [dict(type="LoadRGBD"), dict(type="EncodeDepth", encoding=dict())]
resize, pack = dict(type="Resize"), dict(type="PackRGBDInputs")

val_pipeline = [*load, dict(type="LoadLabel"), resize, pack]
val_dataloader = test_dataloader = dict(dataset=dict(pipeline=val_pipeline))

scales = [dict(type="Resize", scale_factor=factor) for factor in (0.5, 0.75, 1.0, 1.25, 1.5)]
flips = [dict(type="RandomFlip", prob=prob) for prob in (0.0, 1.0)]
label = dict(type="LoadLabel", resizes=[resize])
tta_pipeline = [
    *load,
    resize,
    dict(type="TestTimeAug", transforms=[scales, flips, [label], [pack]]),
]
del load, resize, pack, scales, flips, label
