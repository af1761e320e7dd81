# DDNet on NYU Depth V2: the best row of its Table 1.
_base_ = [
    "./_base_/models/ddnet.py",
    "./_base_/datasets/nyuv2.py",
    "./_base_/protocols/ddnet.py",
    "./_base_/runtime.py",
]

# No augmentation, and labels are at half size too.
pipeline = [
    dict(type="LoadRGBD"),
    dict(type="EncodeDepth", encoding=dict(type="MinMaxDepth")),
    dict(type="LoadLabel"),
    dict(type="Resize", scale=(320, 240)),
    dict(type="PackRGBDInputs"),
]
train_dataloader = dict(batch_size=8, dataset=dict(pipeline=pipeline))
val_dataloader = dict(dataset=dict(pipeline=pipeline))
test_dataloader = dict(dataset=dict(pipeline=pipeline))
_base_.tta_pipeline[2].update(scale=(320, 240), keep_ratio=False)
del pipeline  # Overriding it in a child would change nothing.
