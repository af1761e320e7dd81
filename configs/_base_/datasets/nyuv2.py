# The data set hands `depth_encoding` to EncodeDepth, `crop_size` to RandomCrop and `test_size` to
# Resize, so a child changes them by name. Both sizes are (height, width).
data = dict(
    type="NYUv2Dataset",
    data_root="data/nyuv2",
    depth_encoding=dict(type="MinMaxDepth"),
    crop_size=(480, 640),
    test_size=(480, 640),
)
load = [dict(type="LoadRGBD"), dict(type="EncodeDepth", encoding=dict())]
fit_to_test_size = dict(type="Resize", keep_ratio=True)
label, pack = dict(type="LoadLabel"), dict(type="PackRGBDInputs")

train_pipeline = [
    *load,
    label,
    dict(type="RandomScale", factors=[0.5, 0.75, 1.0, 1.25, 1.5, 1.75]),
    dict(type="RandomFlip", prob=0.5),
    dict(type="RandomCrop"),
    pack,
]
# The label is loaded after the resize, so it is scored at its own size.
val_pipeline = [*load, fit_to_test_size, label, pack]
scales = [dict(type="Resize", scale_factor=factor) for factor in (0.5, 0.75, 1.0, 1.25, 1.5)]
flips = [dict(type="RandomFlip", prob=prob) for prob in (0.0, 1.0)]
tta_pipeline = [
    *load,
    fit_to_test_size,
    dict(type="TestTimeAug", transforms=[scales, flips, [label], [pack]]),
]
# For mmseg's inference_model alone. It follows whatever the test data set does.
test_pipeline = [dict(type="FindDepth"), dict(type="PrepareLikeTestSet")]

train_dataloader = dict(
    batch_size=2,
    num_workers=2,
    drop_last=True,  # Batch norm cannot train on one pooled value.
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(data, split="train", pipeline=train_pipeline),
)
val_dataloader = test_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(data, split="test", pipeline=val_pipeline),
)
del data, load, fit_to_test_size, label, pack, scales, flips
