# Resize takes (width, height); RandomCrop takes (height, width).
load = [dict(type="LoadRGBD"), dict(type="EncodeDepth", encoding=dict(type="MinMaxDepth"))]
fit_to_model = dict(type="Resize", scale=(640, 480), keep_ratio=True)

train_dataloader = dict(
    batch_size=2,
    num_workers=2,
    drop_last=True,  # Batch norm cannot train on one pooled value.
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(
        type="NYUv2Dataset",
        data_root="data/nyuv2",
        split="train",
        pipeline=[
            *load,
            dict(type="LoadLabel"),
            dict(type="RandomScale", factors=[0.5, 0.75, 1.0, 1.25, 1.5, 1.75]),
            dict(type="RandomFlip", prob=0.5),
            dict(type="RandomCrop", crop_size=(480, 640)),
            dict(type="PackRGBDInputs"),
        ],
    ),
)
test_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(
        type="NYUv2Dataset",
        data_root="data/nyuv2",
        split="test",
        pipeline=[*load, fit_to_model, dict(type="LoadLabel"), dict(type="PackRGBDInputs")],
    ),
)
val_dataloader = test_dataloader

tta_pipeline = [
    *load,
    fit_to_model,
    dict(
        type="TestTimeAug",
        transforms=[
            [dict(type="Resize", scale_factor=factor) for factor in (0.5, 0.75, 1.0, 1.25, 1.5)],
            [dict(type="RandomFlip", prob=prob) for prob in (0.0, 1.0)],
            [dict(type="LoadLabel")],
            [dict(type="PackRGBDInputs")],
        ],
    ),
]
del load, fit_to_model  # Overriding these in a child would change nothing.
